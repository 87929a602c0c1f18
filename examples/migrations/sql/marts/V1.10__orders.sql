create dynamic table marts.orders target_lag = downstream warehouse = shop_wh refresh_mode = incremental as
{% for channel in channels %}
  select '{{ channel }}' as channel, order_id, region, cents
  from raw.{{ channel }}_orders
  qualify row_number() over (partition by order_id order by updated_at desc) = 1
  {{ "union all" if not loop.last }}
{% endfor %};
