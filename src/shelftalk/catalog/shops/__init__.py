"""What any shop's file may have: variant rows, rows that are not for sale, and links."""
