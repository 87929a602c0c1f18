-- An hourly load by high-water mark, which keeps each claim's latest version.
create table if not exists claims_current (
  claim_id varchar(12), policy_id number(9), status varchar(10), reserve number(9, 2), modified_at timestamp_ntz
);

create or replace task load_claims warehouse = etl_wh schedule = 'USING CRON 5 * * * * UTC' as
merge into claims_current t
using (
  select claim_id, policy_id, upper(status) as status, reserve_cents / 100 as reserve, modified_at
  from landing.claim_versions
  where modified_at > (select coalesce(max(modified_at), '1970-01-01') from claims_current)
    and source_system != 'SANDBOX'
  qualify row_number() over (partition by claim_id order by modified_at desc) = 1
) s on s.claim_id = t.claim_id
when matched then update set status = s.status, reserve = s.reserve, modified_at = s.modified_at
when not matched then insert values (s.claim_id, s.policy_id, s.status, s.reserve, s.modified_at);
alter task load_claims resume;

create or replace view exposure as
select p.product, count(*) as claims, sum(c.reserve) as reserved,
  listagg(distinct c.status, ',') within group (order by c.status) as statuses
from claims_current c
join landing.policies p on p.policy_id = c.policy_id
where c.reserve >= 250.50 and year(p.started_on) >= 2024
group by p.product;
