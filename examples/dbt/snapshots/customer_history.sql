{% snapshot customer_history %}
{{ config(unique_key='id', strategy='timestamp', updated_at='updated_at') }}

select id, country, updated_at from {{ source('shop', 'customers') }}
{% endsnapshot %}
