package column

// Table appends to several columns at once, which costs less than to each by itself. Set the value
// of the row Len in every column, and then call EndRow. A column's At is right for every row that has
// ended, and its Len and Runs are after Close.
type Table struct {
	rows    int
	columns []*Packed
}

// NewTable returns a table of empty columns.
func NewTable(columns ...*Packed) Table { return Table{columns: columns} }

// Len returns the number of rows that have ended.
func (t *Table) Len() int { return t.rows }

// EndRow adds the row whose values have been set.
func (t *Table) EndRow() {
	t.rows++
	if uint8(t.rows) == 0 {
		t.pack()
	}
}

func (t *Table) pack() {
	for _, c := range t.columns {
		c.pack()
	}
}

// Close tells the columns how many rows they have. It must be called again if more are added.
func (t *Table) Close() {
	for _, c := range t.columns {
		c.rows = t.rows
	}
}
