"""What a sandbox can reach beyond the company's services."""
