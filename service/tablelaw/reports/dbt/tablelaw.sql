{#
  Generic tests for the rules that tablelaw exports. Columns are SQL expressions. NULL equals
  NULL, unless ignore_nulls drops the rows that hold one. A test passes while no more than
  max_error of the rows would have to go; otherwise it lists the groups of rows in conflict.
#}

{% test tablelaw_dependency(
    model, determinant, dependent, max_error=0, ignore_nulls=false, row_filter=none
) %}
{#- Grouping by the dependent sees a conflict with NULL, which count(distinct) would miss. #}
with tablelaw_cells as (
    {{ tablelaw_count_groups(model, determinant + [dependent], ignore_nulls, row_filter) }}
),
tablelaw_classes as (
    select
        {% for _ in determinant %}value_{{ loop.index }}, {% endfor %}
        sum(row_count) as row_count,
        sum(row_count) - max(row_count) as violating_rows
    from tablelaw_cells
    {% if determinant %}{{ tablelaw_group_by(determinant) }}{% endif %}
)
{{ tablelaw_conflicts(max_error) }}
{% endtest %}


{% test tablelaw_unique(model, columns, max_error=0, ignore_nulls=false, row_filter=none) %}
with tablelaw_cells as (
    {{ tablelaw_count_groups(model, columns, ignore_nulls, row_filter) }}
),
tablelaw_classes as (
    select *, row_count - 1 as violating_rows from tablelaw_cells
)
{{ tablelaw_conflicts(max_error) }}
{% endtest %}


{% macro tablelaw_count_groups(model, columns, ignore_nulls, row_filter) %}
    select
        {% for column in columns %}{{ column }} as value_{{ loop.index }}, {% endfor %}
        count(*) as row_count
    from {{ model }}
    where ({{ row_filter or "true" }})
    {% for column in columns if ignore_nulls %}and not ({{ column }} is null) {% endfor %}
    {{ tablelaw_group_by(columns) }}
{% endmacro %}


{% macro tablelaw_group_by(columns) -%}
    group by {{ range(1, columns | length + 1) | join(", ") }}
{%- endmacro %}


{% macro tablelaw_conflicts(max_error) %}
select *
from tablelaw_classes
where violating_rows > 0
    and (select sum(violating_rows) > {{ max_error }} * sum(row_count) from tablelaw_classes)
{% endmacro %}
