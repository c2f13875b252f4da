-- retirement
SELECT 1;
