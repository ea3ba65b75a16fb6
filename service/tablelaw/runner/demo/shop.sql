-- Errors are planted in the newest rows alone, so the day before is clean.

-- A repeatable number in [0, 1) for each row and purpose.
CREATE TEMP MACRO chance(n, purpose) AS (md5_number_lower(concat(purpose, n)) % 1000000) / 1000000;
CREATE TEMP MACRO pick(n, purpose, size) AS floor(chance(n, purpose) * size)::INTEGER;
CREATE TEMP MACRO one_of(n, purpose, choices) AS choices[1 + pick(n, purpose, len(choices))];
CREATE TEMP MACRO day_of(n, last, a_day) AS run_day() - ((last - n) // a_day)::INTEGER;

CREATE TEMP TABLE places AS
SELECT row_number() OVER (ORDER BY first_zip, district) - 1 AS place,
       lpad((first_zip + district)::TEXT, 5, '0') AS zip, city, state
FROM (VALUES (2108, 'Boston', 'MA'), (1602, 'Worcester', 'MA'), (14201, 'Buffalo', 'NY'),
             (12202, 'Albany', 'NY'), (19102, 'Philadelphia', 'PA'), (15201, 'Pittsburgh', 'PA'),
             (43201, 'Columbus', 'OH'), (44102, 'Cleveland', 'OH'), (78701, 'Austin', 'TX'),
             (77002, 'Houston', 'TX'), (98101, 'Seattle', 'WA'), (99201, 'Spokane', 'WA')
     ) AS cities(first_zip, city, state),
     range(4) AS districts(district);

CREATE OR REPLACE TABLE customers (
    customer_id INTEGER PRIMARY KEY, email TEXT, zip TEXT, city TEXT, state TEXT, segment TEXT,
    joined_on DATE
);
INSERT INTO customers
SELECT n,
       concat('customer', CASE WHEN n IN (2963, 2991) THEN n - 2000 ELSE n END, '@example.com'),
       zip,
       CASE WHEN n > 2950 AND n % 8 = 0 THEN left(city, 2) || substr(city, 4) ELSE city END,
       state,
       one_of(n, 'segment', ['retail', 'retail', 'retail', 'trade', 'public']),
       day_of(n, 3000, 50)
FROM range(1, 3001) AS numbers(n) JOIN places ON place = pick(n, 'place', 48)
ORDER BY n;

CREATE TEMP TABLE products AS
SELECT row_number() OVER (ORDER BY product, size) - 1 AS item,
       upper(left(product, 3)) || '-' || size AS sku, product, category,
       round(price * (0.8 + size / 50)) - 0.01 AS unit_price
FROM (VALUES ('kettle', 'kitchen', 34), ('skillet', 'kitchen', 41), ('teapot', 'kitchen', 26),
             ('spade', 'garden', 29), ('planter', 'garden', 18), ('hose', 'garden', 23),
             ('lamp', 'living', 52), ('rug', 'living', 88), ('shelf', 'living', 47)
     ) AS kinds(product, category, price),
     (VALUES (10), (20), (30), (40)) AS sizes(size);

CREATE OR REPLACE TABLE order_lines AS
SELECT 50000 + (n - 1) // 4 AS order_id, 1 + (n - 1) % 4 AS line_no,
       CASE WHEN (n - 1) // 4 IN (4931, 4968) THEN (n - 1) // 4 - 1925
            ELSE 1 + pick((n - 1) // 4, 'customer', 2950) END AS customer_id,
       day_of(n, 20000, 400) AS ordered_on, sku, product,
       CASE WHEN n > 19600 AND n % 97 = 0 THEN 'misc' ELSE category END AS category,
       (unit_price * CASE WHEN n > 19600 AND n % 131 = 0 THEN 10 ELSE 1 END)::DECIMAL(9, 2)
           AS unit_price,
       1 + pick(n, 'quantity', 5) AS quantity
FROM range(1, 20001) AS numbers(n) JOIN products ON item = pick(n, 'item', 36)
ORDER BY n;

CREATE OR REPLACE TABLE ledger AS
SELECT n AS entry_id, concat('INV-', 100000 + n) AS invoice_no,
       day_of(n, 8000, 100) AS booked_on, currency, total::DECIMAL(12, 2) AS total_cost,
       (total * (0.398 + 0.004 * chance(n, 'material'))
           * CASE WHEN n IN (7921, 7958) THEN 1.4 ELSE 1 END)::DECIMAL(12, 2) AS material_cost,
       (total * (0.348 + 0.004 * chance(n, 'wages')))::DECIMAL(12, 2) AS wages,
       (total * CASE currency WHEN 'EUR' THEN 0.19 ELSE 0.081 END
           * CASE n WHEN 7912 THEN 10 WHEN 7944 THEN 0.1 WHEN 7987 THEN 2 ELSE 1 END
       )::DECIMAL(12, 2) AS vat
FROM (SELECT n, one_of(n, 'currency', ['EUR', 'EUR', 'CHF']) AS currency,
             200 * exp(3 * chance(n, 'total')) AS total
      FROM range(1, 8001) AS numbers(n));

-- One invoice is paid twice, three totals lack their tax, and the last load lost many methods.
-- Payments end yesterday, since the watch judges only a day that is over.
CREATE OR REPLACE TABLE payments AS
SELECT n AS payment_id, day_of(n, 3600, 60) - 1 AS paid_on,
       concat('V', 100 + pick(bill, 'vendor', 40)) AS vendor,
       concat('R', 100000 + bill * 7919 % 900000) AS invoice_no,
       CASE WHEN n <= 3540 OR n % 5 > 1 THEN one_of(n, 'method', ['transfer', 'card']) END AS method,
       net, tax, CASE WHEN n IN (3552, 3567, 3583) THEN net ELSE net + tax END AS total
FROM (SELECT *, (net * one_of(bill, 'rate', [0.07, 0.19]))::DECIMAL(9, 2) AS tax
      FROM (SELECT *, (10 ** (1.5 + 2 * chance(bill, 'net')))::DECIMAL(9, 2) AS net
            FROM (SELECT n, CASE n WHEN 3574 THEN 3212 ELSE n END AS bill
                  FROM range(1, 3601) AS numbers(n))))
ORDER BY n;

CREATE OR REPLACE TABLE credit_requests AS
SELECT n AS request_id, region, channel, size, history,
       history = 'good' OR (history = 'none' AND size = 'small') AS approved
FROM (SELECT n, one_of(n, 'region', ['north', 'south', 'east', 'west']) AS region,
             one_of(n, 'channel', ['web', 'phone', 'branch']) AS channel,
             one_of(n, 'size', ['small', 'medium', 'large']) AS size,
             one_of(n, 'history', ['good', 'good', 'none', 'late']) AS history
      FROM range(1, 1201) AS numbers(n));
