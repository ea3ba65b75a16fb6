{#
  Generic tests for the rules that tablelaw exports. Columns and conditions are SQL expressions.
  A test passes while no more than max_error of the rows that it compares break it. Otherwise it
  lists them. A test that has no row to compare fails, and lists one row of NULLs.

  row_filter selects rows of the model. computed adds columns, each as "expression as name", and
  rule_filter selects again, with these columns at hand.
#}

{% test tablelaw_condition(
    model, holds, max_error=0, row_filter=none, computed=[], rule_filter=none
) %}
{{ tablelaw_with_rows(model, row_filter, computed, rule_filter) }},
tablelaw_groups as (
    select *, 1 as tablelaw_row_count, case when {{ holds }} then 0 else 1 end as tablelaw_violations
    from tablelaw_rows
    where {{ holds }} is not null
)
{{ tablelaw_verdict(max_error) }}
{% endtest %}


{% test tablelaw_aggregate(model, holds, row_filter=none, computed=[], rule_filter=none) %}
{{ tablelaw_with_rows(model, row_filter, computed, rule_filter) }}
select * from (select {{ holds }} as holds from tablelaw_rows) as verdict where holds is not true
{% endtest %}


{% test tablelaw_compared(model, columns, row_filter=none, computed=[], rule_filter=none) %}
{{ tablelaw_with_rows(model, row_filter, computed, rule_filter) }}
select 0 as compared_rows
where not exists (select 1 from tablelaw_rows where {{ tablelaw_filled(columns) }})
{% endtest %}


{% test tablelaw_query(model, query, tables={}, row_filter=none, computed=[], rule_filter=none) %}
{{ tablelaw_with_rows(model, row_filter, computed, rule_filter) }}
{% for alias, table in tables.items() %}, {{ alias }} as (select * from {{ table }}){% endfor %}
select violations.*
from (select count(*) as row_count from tablelaw_rows) as totals
left join (select *, 1 as tablelaw_violations from ({{ query }}) as found) as violations on true
where totals.row_count = 0 or violations.tablelaw_violations > 0
{% endtest %}


{% test tablelaw_dependency(
    model, determinant, dependent, max_error=0, ignore_nulls=false,
    row_filter=none, computed=[], rule_filter=none
) %}
{#- Grouping by the dependent sees a conflict with NULL, which count(distinct) would miss. #}
{{ tablelaw_with_rows(model, row_filter, computed, rule_filter) }},
tablelaw_cells as ({{ tablelaw_count_groups(determinant + [dependent], ignore_nulls) }}),
tablelaw_groups as (
    select
        {% for _ in determinant %}value_{{ loop.index }}, {% endfor %}
        sum(tablelaw_row_count) as tablelaw_row_count,
        sum(tablelaw_row_count) - max(tablelaw_row_count) as tablelaw_violations
    from tablelaw_cells
    {% if determinant %}{{ tablelaw_group_by(determinant) }}{% endif %}
)
{{ tablelaw_verdict(max_error) }}
{% endtest %}


{% test tablelaw_unique(
    model, columns, max_error=0, ignore_nulls=false, row_filter=none, computed=[], rule_filter=none
) %}
{{ tablelaw_with_rows(model, row_filter, computed, rule_filter) }},
tablelaw_cells as ({{ tablelaw_count_groups(columns, ignore_nulls) }}),
tablelaw_groups as (select *, tablelaw_row_count - 1 as tablelaw_violations from tablelaw_cells)
{{ tablelaw_verdict(max_error) }}
{% endtest %}


{% test tablelaw_reference(
    model, columns, to, fields, max_error=0, row_filter=none, computed=[], rule_filter=none
) %}
{{ tablelaw_with_rows(model, row_filter, computed, rule_filter) }},
tablelaw_cells as ({{ tablelaw_count_groups(columns, true) }}),
tablelaw_parents as (
    select distinct
        {% for field in fields %}{{ field }} as parent_{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}
    from {{ to }}
),
tablelaw_groups as (
    select
        tablelaw_cells.*,
        case when parent_1 is null then tablelaw_row_count else 0 end as tablelaw_violations
    from tablelaw_cells left join tablelaw_parents
        on true {% for _ in columns %}and value_{{ loop.index }} = parent_{{ loop.index }} {% endfor %}
)
{{ tablelaw_verdict(max_error) }}
{% endtest %}


{% macro tablelaw_with_rows(model, row_filter, computed, rule_filter) %}
with tablelaw_rows as (
    select * from (
        select *{% for column in computed %}, {{ column }}{% endfor %}
        from {{ model }}
        where ({{ row_filter or "true" }})
    ) as source_rows
    where ({{ rule_filter or "true" }})
)
{%- endmacro %}


{% macro tablelaw_count_groups(columns, ignore_nulls) %}
    select
        {% for column in columns %}{{ column }} as value_{{ loop.index }}, {% endfor %}
        count(*) as tablelaw_row_count
    from tablelaw_rows
    where {{ tablelaw_filled(columns if ignore_nulls else []) }}
    {{ tablelaw_group_by(columns) }}
{% endmacro %}


{% macro tablelaw_filled(columns) -%}
    true {% for column in columns %}and not ({{ column }} is null) {% endfor %}
{%- endmacro %}


{% macro tablelaw_group_by(columns) -%}
    group by {{ range(1, columns | length + 1) | join(", ") }}
{%- endmacro %}


{% macro tablelaw_verdict(max_error) %}
select tablelaw_groups.*
from (
    select sum(tablelaw_violations) as violations, sum(tablelaw_row_count) as row_count
    from tablelaw_groups
) as totals
left join tablelaw_groups on tablelaw_groups.tablelaw_violations > 0
where totals.row_count is null or totals.violations > {{ max_error }} * totals.row_count
{% endmacro %}
