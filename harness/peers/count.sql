SELECT count(*), sum(rows) FROM (SELECT key, count(*) AS rows FROM read_csv($trace) GROUP BY key);
