"""The sidebar. Panels only draw."""
