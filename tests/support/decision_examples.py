"""Small tables from the literature on rough sets and decision trees."""

from tests.support.rough import from_rows

TOYS = from_rows("""
    colour size   shape
    blue   large  round
    blue   small  round
    yellow medium square
    red    medium square
    yellow large  triangle
    blue   small  round
    red    small  triangle
""")
FLU = from_rows("""
    headache muscle_pain temperature flu
    yes      yes         normal      no
    yes      yes         high        yes
    yes      yes         very_high   yes
    no       yes         normal      no
    no       no          high        no
    no       yes         very_high   yes
    no       no          high        yes
    no       yes         very_high   no
""")
CONSISTENT_FLU = {name: values[:6] for name, values in FLU.items()}
SYMPTOMS = from_rows("""
    temperature headache flu
    normal      yes      no
    high        yes      yes
    very_high   yes      yes
    normal      no       no
    high        no       no
    very_high   no       yes
    high        no       no
    very_high   yes      yes
""")
CARS = from_rows("""
    price mileage size    max_speed rating
    high  high    full    low       good
    low   *       full    low       good
    *     *       compact high      poor
    high  *       full    high      good
    *     *       full    high      excellent
    low   high    full    *         good
""")
BUYERS = from_rows("""
    family   job      job_allowance area  area_allowance income buys
    well_off doctor   80            town  20             4500   no
    average  doctor   82            town  20             4000   no
    well_off director 110           town  20             5200   yes
    well_off sales    50            city2 20             2300   yes
    well_off sales    51            city1 30             5000   yes
    average  sales    49            city1 30             6000   no
    average  director 110           city1 30             6500   yes
    well_off doctor   80            city2 20             2350   no
    well_off doctor   81            city1 30             6000   yes
    well_off sales    49            city2 20             5000   yes
    average  doctor   83            city2 20             6000   yes
    average  director 112           city2 20             4000   yes
    well_off director 108           town  20             5500   yes
    average  sales    50            city2 20             5000   no
""")
