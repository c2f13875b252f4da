-- checks
SELECT 1;
