-- Reports over moving windows of days, as an analyst writes them.
create or replace dynamic table last_week target_lag = '1 hour' warehouse = bi_wh as
select store_id, sold_at::date as day, sum(amount) as revenue, count(distinct receipt_id) as receipts
from sales
where sold_at >= dateadd(day, -7, current_date) and sold_at < current_date and amount > 0
group by 1, 2;

create or replace dynamic table store_trend target_lag = '1 hour' warehouse = bi_wh as
select s.region, w.store_id, w.day, w.revenue,
  w.revenue - lag(w.revenue) over (partition by w.store_id order by w.day) as change,
  rank() over (partition by s.region, w.day order by w.revenue desc) as place
from last_week w
join stores s on s.store_id = w.store_id;

create or replace view late_deliveries as
select delivery_id, carrier, datediff(day, ordered_at, delivered_at) as days
from deliveries
where datediff(day, ordered_at, delivered_at) > 3
  and ordered_at >= date_trunc('month', current_date)
  and weight_g / 1000 <= 20;
