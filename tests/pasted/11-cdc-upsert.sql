-- A standard stream keeps a replica in step, with its updates and deletes.
create or replace table crm.contacts (contact_id int, email varchar(30), stage varchar(8), score number(3), owner_id int, synced_at timestamp_ltz);
create or replace stream crm.contact_changes on table raw.contacts;

create or replace task crm.sync_contacts warehouse = crm_wh schedule = '10 minutes'
  when system$stream_has_data('crm.contact_changes')
as
merge into crm.contacts t
using (
  select * from crm.contact_changes
  where not (metadata$action = 'DELETE' and metadata$isupdate)
) s on t.contact_id = s.contact_id
when matched and s.metadata$action = 'DELETE' then delete
when matched then update set email = lower(s.email), stage = s.stage, score = s.score, synced_at = s.updated_at
when not matched and s.metadata$action = 'INSERT' then
  insert values (s.contact_id, lower(s.email), s.stage, s.score, s.owner_id, s.updated_at);
alter task crm.sync_contacts resume;

create or replace view crm.hot_leads as
select c.contact_id, c.email, o.team, case when c.score >= 90 then 'hot' when c.score < 40 then 'cold' else 'warm' end as heat
from crm.contacts c
left join raw.owners o on o.id = c.owner_id
where c.stage not in ('won', 'lost') and c.email is not null;
