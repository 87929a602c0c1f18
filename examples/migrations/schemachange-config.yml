config-version: 1
root-folder: sql
modules-folder: modules
snowflake-database: "{{ env_var('SHOP_DATABASE', 'SHOP_DEV') }}"
snowflake-user: "{{ env_var('SHOP_DEPLOY_USER') }}"
vars:
  env: "{{ env_var('SHOP_ENV', 'dev') }}"
  channels: [web, store]
