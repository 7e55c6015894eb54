{% macro feed_files() -%}
  {{ dbt.string_literal(dbt.escape_single_quotes(env_var('TIDEMARK_FROM') ~ '/orders/*.csv')) }}
{%- endmacro %}

{% macro read_feed() -%}
  read_csv({{ feed_files() }}, filename = true, header = true, auto_detect = false, quote = '"', escape = '"', columns = {
    order_id: 'BIGINT', updated_at: 'TIMESTAMPTZ', customer: 'VARCHAR', amount: 'DECIMAL(12, 2)', op: 'VARCHAR'
  })
{%- endmacro %}

{# Hands a table to tidemark prove. #}
{% macro export(query) -%}
  copy ({{ query }}) to {{ dbt.string_literal(dbt.escape_single_quotes(env_var('TIDEMARK_RESULT'))) }} (format csv)
{%- endmacro %}
