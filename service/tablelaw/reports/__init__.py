"""The HTML report and the exports, made from the store's views."""
