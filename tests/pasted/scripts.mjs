// Scripts as people paste them, none of which creates its sources. Each lists the tables that must come to hold rows.

import { readFileSync } from "node:fs";

const SCRIPTS = {
  "01-medallion.sql": { filled: ["silver.orders", "silver.order_lines", "gold.daily_sales"] },
  "02-stream-merge.sql": { filled: ["dim_customer", "tier_summary"] },
  "03-dbt-run.sql": { filled: ["analytics.dbt_prod.customer_value", "analytics.dbt_prod.fct_orders"] },
  "04-get-ddl.sql": { filled: ["fleet.mart.busy_depots", "fleet.mart.weather_copy"] },
  "05-json-events.sql": { filled: ["basket_lines", "members_flat", "city_spend"] },
  "06-procedure-history.sql": { filled: ["hr.employee_history", "hr.load_log", "hr.payroll"] },
  "07-jinja-deploy.sql": { filled: ["overheating"], variables: { env: "dev", warehouse: "iot_wh" } },
  "08-snowsql-copy.sql": { filled: ["large_payments"], variables: { env: "prod", warehouse: "finance_wh" } },
  "09-sample-data.sql": { filled: ["revenue_by_nation"] },
  "10-chat-answer.md": { filled: ["sessions", "funnel"] },
  "11-cdc-upsert.sql": { filled: ["crm.contacts", "crm.hot_leads"] },
  "12-weekly-report.sql": { filled: ["last_week", "store_trend", "late_deliveries"] },
  "13-subscriptions.sql": { filled: ["subscriptions", "renewals_due", "top_accounts"] },
  "14-inventory.sql": { filled: ["stock", "reorder"] },
  "15-watermark-load.sql": { filled: ["claims_current", "exposure"] },
};

export const PASTED = Object.entries(SCRIPTS).map(([name, { filled, variables = {} }]) => ({
  name,
  text: readFileSync(new URL(name, import.meta.url), "utf8"),
  filled,
  variables,
}));
