"""Questions over tables are computed: by rule or by a model they become one query, and its rows are cited."""
