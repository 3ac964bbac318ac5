"""What a figure is: the table of measures, and the row that holds one value. Pure, with no Django."""
