select id as order_id, customer_id, amount, status, created_at
from {{ source('shop', 'orders') }}
where status <> 'cancelled'
