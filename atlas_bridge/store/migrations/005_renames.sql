-- renames
SELECT 1;
