{% from 'money.j2' import in_euros %}

create or replace dynamic table marts.revenue target_lag = '30 minutes' warehouse = shop_wh as
  select channel, region, {{ in_euros('sum(cents)') }} as euros
  from marts.orders
  group by channel, region;
