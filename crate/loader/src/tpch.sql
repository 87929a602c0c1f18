create table SAMPLE.region (r_regionkey number, r_name varchar(25), r_comment varchar(152)) as
select index - 1, value, 'region ' || index from table(split_to_table('AFRICA,AMERICA,ASIA,EUROPE,MIDDLE EAST', ','));

create table SAMPLE.nation (n_nationkey number, n_name varchar(25), n_regionkey number, n_comment varchar(152)) as
select index - 1, value, substr('0111403322442400012342331', index, 1), 'nation ' || index
from table(split_to_table('ALGERIA,ARGENTINA,BRAZIL,CANADA,EGYPT,ETHIOPIA,FRANCE,GERMANY,INDIA,INDONESIA,IRAN,IRAQ,JAPAN,JORDAN,KENYA,MOROCCO,MOZAMBIQUE,PERU,CHINA,ROMANIA,SAUDI ARABIA,VIETNAM,RUSSIA,UNITED KINGDOM,UNITED STATES', ','));

create table SAMPLE.supplier (s_suppkey number, s_name varchar(25), s_address varchar(40), s_nationkey number,
  s_phone varchar(15), s_acctbal number(12, 2), s_comment varchar(101)) as
select n, 'Supplier#' || lpad(n, 9, '0'), n || ' Mill Lane', n * 7 % 25, (10 + n * 7 % 25) || '-555-010-' || (1000 + n),
  uniform(-999.99, 9999.99, random()), 'supplier ' || n
from (select seq4() + 1 n from table(generator(rowcount => 10)));

create table SAMPLE.customer (c_custkey number, c_name varchar(25), c_address varchar(40), c_nationkey number,
  c_phone varchar(15), c_acctbal number(12, 2), c_mktsegment varchar(10), c_comment varchar(117)) as
select n, 'Customer#' || lpad(n, 9, '0'), n || ' Park Road', n * 7 % 25, (10 + n * 7 % 25) || '-555-010-' || (1000 + n),
  uniform(-999.99, 9999.99, random()),
  split_part('AUTOMOBILE,BUILDING,FURNITURE,HOUSEHOLD,MACHINERY', ',', uniform(1, 5, random())), 'customer ' || n
from (select seq4() + 1 n from table(generator(rowcount => 150)));

create table SAMPLE.part (p_partkey number, p_name varchar(55), p_mfgr varchar(25), p_brand varchar(10),
  p_type varchar(25), p_size number, p_container varchar(10), p_retailprice number(12, 2), p_comment varchar(23)) as
select n, split_part('green,forest,ivory,navy,rose,tan,plum', ',', n % 7 + 1) || ' part ' || n,
  'Manufacturer#' || (n % 5 + 1), 'Brand#' || (n % 5 + 1) || uniform(1, 5, random()),
  split_part('STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO', ',', n % 6 + 1)
    || split_part(' ANODIZED, BURNISHED, PLATED, POLISHED, BRUSHED', ',', uniform(1, 5, random()))
    || split_part(' TIN, NICKEL, BRASS, STEEL, COPPER', ',', uniform(1, 5, random())),
  uniform(1, 50, random()),
  split_part('SM,LG,MED,JUMBO,WRAP', ',', uniform(1, 5, random()))
    || split_part(' CASE, BOX, BAG, JAR, PKG, PACK, CAN, DRUM', ',', n % 8 + 1),
  900 + n, 'part ' || n
from (select seq4() + 1 n from table(generator(rowcount => 200)));

create table SAMPLE.partsupp (ps_partkey number, ps_suppkey number, ps_availqty number, ps_supplycost number(12, 2),
  ps_comment varchar(199)) as
select n % 200 + 1, (n % 200 + floor(n / 200)) % 10 + 1, uniform(1, 9999, random()), uniform(1.00, 999.99, random()),
  'supply ' || n
from (select seq4() n from table(generator(rowcount => 800)));

create table SAMPLE.orders (o_orderkey number, o_custkey number, o_orderstatus varchar(1), o_totalprice number(12, 2),
  o_orderdate date, o_orderpriority varchar(15), o_clerk varchar(15), o_shippriority number, o_comment varchar(79)) as
select n, uniform(1, 150, random()), case when n * 997 % 2406 < 1170 then 'F' when n * 997 % 2406 < 1240 then 'P' else 'O' end,
  uniform(900.00, 400000.99, random()), dateadd(day, n * 997 % 2406, date '1992-01-01'),
  split_part('1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW', ',', uniform(1, 5, random())),
  'Clerk#' || lpad(n % 10 + 1, 9, '0'), 0, 'order ' || n
from (select seq4() + 1 n from table(generator(rowcount => 1500)));

create table SAMPLE.lineitem (l_orderkey number, l_partkey number, l_suppkey number, l_linenumber number,
  l_quantity number(12, 2), l_extendedprice number(12, 2), l_discount number(12, 2), l_tax number(12, 2),
  l_returnflag varchar(1), l_linestatus varchar(1), l_shipdate date, l_commitdate date, l_receiptdate date,
  l_shipinstruct varchar(25), l_shipmode varchar(10), l_comment varchar(44)) as
select o, p + 1, (p + n % 4) % 10 + 1, n % 4 + 1, q, q * (901 + p), uniform(0, 10, random()) / 100,
  uniform(0, 8, random()) / 100, iff(s > '1995-06-17', 'N', iff(q % 2 = 0, 'R', 'A')), iff(s > '1995-06-17', 'O', 'F'), s,
  dateadd(day, uniform(30, 90, random()), d), dateadd(day, uniform(1, 30, random()), s),
  split_part('DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN', ',', uniform(1, 4, random())),
  split_part('REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB', ',', uniform(1, 7, random())), 'line ' || n
from (
  select seq4() n, floor(n / 4) + 1 o, uniform(0, 199, random()) p, uniform(1, 50, random()) q,
    dateadd(day, o * 997 % 2406, date '1992-01-01') d, dateadd(day, uniform(1, 121, random()), d) s
  from table(generator(rowcount => 6000)));
