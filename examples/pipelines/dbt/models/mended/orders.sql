-- The best row of each key, unless that is a delete.
{{ config(materialized='view', post_hook="{{ export('from ' ~ this) }}") }}

select order_id, updated_at, customer, amount, op
from {{ ref('order_history') }}
where order_id is not null
qualify op <> 'D' and 1 = row_number() over (
    partition by order_id
    order by
        updated_at desc,
        -- Numbers are padded, so that part9 sorts before part10.
        [if(part ~ '\d+', lpad(part, 20, '0'), part) for part in regexp_extract_all(filename[:-5], '\d+|\D')] desc,
        line desc
)
