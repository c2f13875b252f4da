"""What the made-up retailer's people wrote in their Atlas. It stands in for a pull, and a real one replaces it."""

from pathlib import Path

from atlas_bridge.model.catalogue import Notes, Tag, Term
from atlas_bridge.store import Store
from atlas_bridge.store.pulled import Asset

_PULLED = 1_772_496_000_000  # 2026-03-03
_EDITED = 1_764_547_200_000  # 2025-12-01
_CUSTOMERS, _ORDERS = "shop.raw.customers@demo-warehouse", "shop.raw.orders@demo-warehouse"
_DIMENSION, _BEST = "shop.mart.dim_customer@demo-warehouse", "shop.mart.best_customers@demo-warehouse"
_SALES = "shop.mart.daily_sales@demo-warehouse"
_INHERITED = (Tag("PII", inherited=True),)
_NOTES = {
    (_CUSTOMERS, ""): Notes("One row for each account in the CRM.", "crm-team"),
    (_CUSTOMERS, "email"): Notes("Where receipts go.", tags=(Tag("PII"),)),
    (_DIMENSION, ""): Notes("Customers, cleaned."),
    (_DIMENSION, "email"): Notes(tags=_INHERITED),
    (_BEST, "email"): Notes(tags=_INHERITED),
    ("s3://demo-exports/newsletter/", "email"): Notes(),  # somebody blocked the tag on the way here
    (_ORDERS, ""): Notes("One row for each order line.", "checkout-team"),
    (_SALES, ""): Notes("Paid orders by day and category."),
    (_SALES, "revenue"): Notes("In euros, without tax."),
}
_TERMS = (
    ("Customer", "Somebody who has an account.", "People", ((_CUSTOMERS, ""), (_DIMENSION, ""))),
    ("Revenue", "What was paid for orders, without tax.", "Finance", ((_SALES, ""), (_SALES, "revenue"))),
    ("Churn", None, "People", ()),
)


def add_catalogue(folder: Path) -> None:
    with Store.open(folder, "write", part="pull") as store:
        pulled = store.pulled
        if pulled.mirror.as_of():
            return
        with pulled.replacing():
            for (dataset, column), notes in _NOTES.items():
                pulled.add_asset(Asset(dataset, column, notes, ours=True))
            for name, meaning, category, assigned in _TERMS:
                pulled.add_term(
                    Term(f"demo-{name}", "Retail", "demo", name, meaning, (category,), {}, _EDITED, assigned)
                )
        pulled.mirror.finish(_PULLED)
