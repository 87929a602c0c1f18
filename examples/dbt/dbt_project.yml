name: shop
profile: shop

vars:
  # Set this to dynamic_table to have Snowflake keep the revenue up to date, in place of the job.
  revenue_as: table
