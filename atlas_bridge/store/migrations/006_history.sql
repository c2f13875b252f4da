-- history
SELECT 1;
