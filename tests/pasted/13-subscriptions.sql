-- The newest state of each subscription from a Kafka topic, and the accounts that need a call.
create or replace dynamic table subscriptions target_lag = downstream warehouse = billing_wh as
select * exclude rn from (
  select record_content:subscription_id::int as subscription_id,
    record_content:account_id::int as account_id,
    record_content:plan::string as plan,
    record_content:mrr_cents::int as mrr_cents,
    record_content:renews_on::date as renews_on,
    row_number() over (partition by subscription_id order by record_metadata:offset::int desc) as rn
  from subscription_events
)
where rn = 1;

create or replace dynamic table renewals_due target_lag = '20 minutes' warehouse = billing_wh as
select a.name, s.subscription_id, s.mrr_cents / 100 as mrr, coalesce(t.open_tickets, 0) as open_tickets
from subscriptions s
join accounts a on a.id = s.account_id
left join (select account_id, count(*) as open_tickets from tickets where closed_at is null group by 1) t
  on t.account_id = s.account_id
where s.plan != 'free'
  and s.renews_on between current_date and current_date + 30
  and s.account_id not in (select account_id from do_not_call);

create or replace dynamic table top_accounts target_lag = '20 minutes' warehouse = billing_wh as
select account_id, sum(mrr_cents) as mrr_cents, count(*) as seats
from subscriptions
group by account_id
having count(*) >= 3
qualify row_number() over (order by sum(mrr_cents) desc, account_id) <= 10;
