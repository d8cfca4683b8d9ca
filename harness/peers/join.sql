-- A join on the key alone would try all pairs of each key. A left row's partners lie in two periods at most,
-- so the period is a second key.
WITH events AS MATERIALIZED (FROM read_csv($trace)),
lefts AS (
  SELECT time, key, time // (2 * $reach) + step AS period
  FROM events, (VALUES (0), (1)) AS steps(step)
  WHERE side = 'left'
),
rights AS (SELECT time, key, (time + $reach) // (2 * $reach) AS period FROM events WHERE side = 'right')
SELECT count(*)
FROM lefts JOIN rights USING (key, period)
WHERE rights.time BETWEEN lefts.time - $reach AND lefts.time + $reach;
