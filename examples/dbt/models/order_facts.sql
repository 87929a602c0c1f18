{{ config(materialized='incremental', unique_key='order_id') }}

select order_id, customer_id, amount, created_at, '{{ run_started_at }}'::timestamp_tz as built_at
from {{ ref('stg_orders') }}
{% if is_incremental() %}
where created_at >= (select max(created_at) from {{ this }})
{% endif %}
