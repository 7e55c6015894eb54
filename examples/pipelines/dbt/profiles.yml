shop:
  target: test
  outputs:
    test:
      type: duckdb
      path: "{{ env_var('TIDEMARK_STATE') }}/shop.duckdb"
      settings: {TimeZone: UTC}
