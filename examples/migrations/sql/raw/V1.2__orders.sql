create schema if not exists raw with managed access;

{% for channel in channels %}
create table raw.{{ channel }}_orders (order_id int, region string, cents int, updated_at timestamp_ntz);
{% endfor %}
