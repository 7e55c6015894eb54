-- The rows of every file. The unique key is the file, so a corrected one replaces its rows.
{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='filename') }}

with changed as (
    select filename, sha256(content) as sha256 from read_blob({{ feed_files() }})
    {% if is_incremental() %}
    except select filename, sha256 from {{ this }}
    {% endif %}
),

numbered as (
    select *, row_number() over () as line from {{ read_feed() }}
)

-- The outer join lets a file that is now empty replace its rows too.
select * from changed left join numbered using (filename)
