-- The sample database behind --demo. Everyone and everything in it is made up.

CREATE TABLE users (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  age INTEGER CHECK (age >= 0),
  email TEXT UNIQUE
);
INSERT INTO users (name, age, email) VALUES
  ('Bruno', 24, 'bruno@example.com'),
  ('Chiara', 41, 'chiara@example.com'),
  ('Dmitri', 33, NULL),
  ('Esi', 19, 'esi@example.com');

CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  city TEXT NOT NULL,
  phone TEXT,
  joined DATE NOT NULL DEFAULT CURRENT_DATE
);
INSERT INTO customers (name, city, phone, joined) VALUES
  ('Ingrid Berg', 'Oslo', '555-0101', '2025-02-11'),
  ('Tomás Reis', 'Lisbon', '555-0102', '2025-04-03'),
  ('Mei Tanaka', 'Osaka', NULL, '2025-06-27'),
  ('Jonas Lund', 'Oslo', '555-0104', '2025-09-14'),
  ('Rita Sousa', 'Lisbon', '555-0105', '2026-01-08'),
  ('Ingrid Dahl', 'Oslo', '555-0106', '2026-03-22'),
  ('Nuno Faria', 'Lisbon', NULL, '2026-07-30');

CREATE TABLE products (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  category TEXT NOT NULL,
  price REAL NOT NULL CHECK (price >= 0),
  stock INTEGER NOT NULL DEFAULT 0
);
INSERT INTO products (name, category, price, stock) VALUES
  ('Espresso beans', 'Coffee', 14.50, 40),
  ('Filter roast', 'Coffee', 12.00, 25),
  ('Decaf', 'Coffee', 13.00, 0),
  ('Sencha', 'Tea', 9.75, 18),
  ('Earl Grey', 'Tea', 6.50, 32),
  ('Rooibos', 'Tea', 5.90, 11),
  ('Hand grinder', 'Gear', 64.00, 5),
  ('Kettle', 'Gear', 48.00, 7),
  ('Paper filters', 'Gear', 4.25, 120);

CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id) ON DELETE CASCADE,
  placed DATE NOT NULL DEFAULT CURRENT_DATE,
  status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'shipped', 'refunded'))
);
CREATE INDEX orders_by_customer ON orders (customer_id);
INSERT INTO orders (customer_id, placed, status) VALUES
  (1, '2026-01-15', 'shipped'),
  (2, '2026-02-02', 'shipped'),
  (1, '2026-03-09', 'shipped'),
  (3, '2026-04-21', 'refunded'),
  (4, '2026-06-05', 'shipped'),
  (5, '2026-08-17', 'shipped'),
  (2, '2026-10-01', 'open'),
  (6, '2026-11-12', 'open'),
  (1, '2026-12-03', 'open');

CREATE TABLE order_items (
  order_id INTEGER NOT NULL REFERENCES orders (id) ON DELETE CASCADE,
  product_id INTEGER NOT NULL REFERENCES products (id),
  quantity INTEGER NOT NULL CHECK (quantity > 0),
  unit_price REAL NOT NULL,
  PRIMARY KEY (order_id, product_id)
);
INSERT INTO order_items VALUES
  (1, 1, 2, 14.50), (1, 7, 1, 64.00),
  (2, 4, 3, 9.75),
  (3, 1, 4, 14.50), (3, 9, 2, 4.25),
  (4, 8, 1, 48.00),
  (5, 2, 1, 12.00), (5, 5, 2, 6.50),
  (6, 8, 1, 48.00), (6, 6, 1, 5.90),
  (7, 2, 2, 12.00),
  (8, 5, 1, 6.50), (8, 4, 1, 9.75),
  (9, 1, 1, 14.50);

CREATE VIEW order_totals AS
  SELECT orders.id AS order_id, customer_id, status, sum(quantity * unit_price) AS total
  FROM orders JOIN order_items ON order_items.order_id = orders.id
  GROUP BY orders.id;

CREATE TABLE receipts (
  receipt_id INTEGER PRIMARY KEY,
  customer_name TEXT NOT NULL,
  price REAL NOT NULL,
  tip REAL NOT NULL
);
INSERT INTO receipts VALUES
  (1, 'Alan Payne', 12.06, 1.20),
  (2, 'Alex Mason', 23.86, 0.24),
  (3, 'Woodrow Wilson', 53.43, 5.43),
  (4, 'Margaret James', 21.11, 1.00);
