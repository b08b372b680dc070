"""Names the entry of the catalogue behind a finding. It follows the checks, which know no bug."""
