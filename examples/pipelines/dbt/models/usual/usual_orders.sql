-- An incremental model as it is usually written: upsert the rows above the newest one.
{{ config(
    materialized='incremental', unique_key='order_id',
    post_hook="{{ export('from ' ~ this ~ \" where op <> 'D'\") }}"
) }}

select order_id, updated_at, customer, amount, op
from {{ read_feed() }}
{% if is_incremental() %}
where updated_at > (select max(updated_at) from {{ this }})
{% endif %}
qualify row_number() over (partition by order_id order by updated_at desc) = 1
