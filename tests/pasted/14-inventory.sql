-- Stock levels from a ledger of movements, priced by a type 2 price list.
create or replace dynamic table stock target_lag = downstream warehouse = ops_wh as
select warehouse_code, sku,
  sum(case when movement_type = 'OUT' then -quantity else quantity end) as on_hand,
  max_by(operator, moved_at) as last_operator
from wms.movements
where movement_type in ('IN', 'OUT') and not coalesce(is_reversed, false)
group by warehouse_code, sku;

create or replace dynamic table reorder target_lag = '15 minutes' warehouse = ops_wh as
with cheapest as (
  select sku, supplier_id, unit_cost
  from wms.offers
  where valid_until >= current_date
  qualify row_number() over (partition by sku order by unit_cost, supplier_id) = 1
)
select s.warehouse_code, s.sku, i.min_level - s.on_hand as shortfall, c.supplier_id, c.unit_cost
from stock s
join wms.items i on i.sku = s.sku
left join cheapest c on c.sku = s.sku
where s.on_hand < i.min_level
  and exists (select 1 from wms.sites w where w.code = s.warehouse_code and w.closed_on is null);
