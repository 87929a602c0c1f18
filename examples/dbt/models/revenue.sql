{{ config(materialized=var('revenue_as'), target_lag='1 hour', snowflake_warehouse=target.warehouse) }}

select countries.region, sum(orders.amount) as revenue
from {{ ref('stg_orders') }} as orders
join {{ source('shop', 'customers') }} as customers on customers.id = orders.customer_id
join {{ ref('countries') }} as countries on countries.code = customers.country
group by countries.region
