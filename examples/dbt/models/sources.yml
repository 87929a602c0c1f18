sources:
  - name: shop
    database: raw
    tables:
      - name: customers
        columns:
          - name: id
            data_tests: [unique, not_null]
          - name: country
            data_tests:
              - accepted_values:
                  arguments:
                    values: [GB, SE, US]
          - name: updated_at
            data_type: timestamp_ntz
      - name: orders
        columns:
          - name: id
            data_tests: [unique, not_null]
          - name: customer_id
            data_tests:
              - relationships:
                  arguments:
                    to: source('shop', 'customers')
                    field: id
          - name: amount
            data_type: number(10, 2)
