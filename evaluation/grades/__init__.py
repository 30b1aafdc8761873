"""How far an agent is from optimal, exactly or from matches, and its report."""
