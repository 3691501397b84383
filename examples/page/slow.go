package page

import "context"

// Slow loads the page one step after another.
func (l Loader) Slow(ctx context.Context) (Page, error) {
	var p Page
	if err := l.get(ctx, "/me", &p.User); err != nil {
		return Page{}, err
	}
	if err := l.get(ctx, p.User.path("balance"), &p.Balance); err != nil {
		return Page{}, err
	}
	if err := l.get(ctx, p.User.path("unread"), &p.Unread); err != nil {
		return Page{}, err
	}
	if err := l.get(ctx, p.User.path("offers"), &p.Offers); err != nil {
		return Page{}, err
	}
	var err error
	p.Orders, err = l.ordersOneByOne(ctx, p.User)
	return p, err
}

// ordersOneByOne makes a query for the list and another for each order: N+1.
func (l Loader) ordersOneByOne(ctx context.Context, u User) ([]Order, error) {
	rows, err := l.DB.QueryContext(ctx, "SELECT id, product FROM orders WHERE user = ?", u.ID)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var orders []Order
	for rows.Next() {
		var o Order
		var product int
		if err := rows.Scan(&o.ID, &product); err != nil {
			return nil, err
		}
		row := l.DB.QueryRowContext(ctx, "SELECT name FROM products WHERE id = ?", product)
		if err := row.Scan(&o.Product); err != nil {
			return nil, err
		}
		orders = append(orders, o)
	}
	return orders, rows.Err()
}
