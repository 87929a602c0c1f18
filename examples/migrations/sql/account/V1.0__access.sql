use role securityadmin;
create role if not exists shop_reader;
create resource monitor if not exists shop_budget with credit_quota = 200;

use role sysadmin;
create warehouse if not exists shop_wh
  warehouse_size = {% if env == 'prod' %}small{% else %}xsmall{% endif %}
  auto_suspend = 60;
grant usage on warehouse shop_wh to role shop_reader;
