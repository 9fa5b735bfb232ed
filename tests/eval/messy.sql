-- The database of messy.jsonl: a fictional chain of fitness clubs with inconsistent data.
-- Deterministic. `'[...]' ->> i` selects element i of a JSON array (SQLite 3.38 or later).
-- Timestamps lie between 08:00 and 13:00 UTC, so no date depends on a club's time zone.
BEGIN;
CREATE TEMP TABLE series AS
  WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 900)
  SELECT n FROM numbers;

CREATE TABLE clubs (id INTEGER PRIMARY KEY, name TEXT, city TEXT, country TEXT, opened_on TEXT);
INSERT INTO clubs VALUES
  (1, 'Schwabing', 'München', 'DE', '28.03.2011'), (2, 'Sendling', 'München', 'DE', '02.11.2019'),
  (3, 'Prater', 'Wien', 'AT', '15.06.2014'), (4, 'Navigli', 'Milano', 'IT', '30.01.2016'),
  (5, 'Nørrebro', 'København', 'DK', '09.09.2021'), (6, 'Belém', 'Lisboa', 'PT', '21.04.2009'),
  (7, 'Πλάκα', 'Αθήνα', 'GR', '13.12.2017'), (8, '강남', '서울', 'KR', '05.05.2022');

CREATE TABLE plans (code TEXT PRIMARY KEY, name TEXT, monthly_fee_cents INTEGER, on_sale TEXT);
INSERT INTO plans VALUES
  ('BAS', 'Basic', 2900, 'Y'), ('PRM', 'Premium', 5900, 'Y'), ('STU', 'Student', 1900, 'Y'),
  ('FAM2', 'Family Duo', 7900, 'Y'), ('FAM4', 'Family Plus', 9900, 'Y'),
  ('OFP', 'Off-Peak', 2200, 'N'), ('FLX', 'Flex', 3900, 'N');

CREATE TABLE member_statuses (code TEXT PRIMARY KEY, label TEXT);
INSERT INTO member_statuses VALUES ('A', 'Active'), ('H', 'Frozen'), ('D', 'In arrears');

CREATE TABLE members (
  id INTEGER PRIMARY KEY, member_no TEXT UNIQUE, first_name TEXT, last_name TEXT, email TEXT,
  phone TEXT, city TEXT, country TEXT, birth_date TEXT, joined_at DATETIME, status TEXT,
  plan TEXT REFERENCES plans, home_club_id INTEGER REFERENCES clubs, newsletter TEXT,
  deleted_at TEXT
);
INSERT INTO members
  SELECT n, printf('M-%05d', 1000 + n), first_name, last_name,
    printf(iif(n % 9 = 0, 'Member%d@Example.COM', 'member%d@example.com'), n),
    CASE n % 17 WHEN 0 THEN NULL WHEN 5 THEN '' WHEN 11 THEN 'n/a' ELSE printf('555-%04d', n) END,
    '[["München","Munich","MÜNCHEN"],["München","Muenchen","München"],["Wien","wien","Wien "],
      ["Milano","Milano","Milano"],["København","København","København"],
      ["Lisboa","Lisboa","Lisboa"],["Αθήνα","Αθήνα","Αθήνα"],["서울","서울","서울"]]'
      -> (n % 8) ->> (n % 3),
    '[["DE","Germany","de"],["DE","Deutschland","DE"],["AT","AT","AT"],["IT","Italia","IT"],
      ["DK","DK","DK"],["PT","PT","PT"],["GR","GR","GR"],["KR","KR","KR"]]'
      -> (n % 8) ->> (n / 8 % 3),
    strftime('%d/%m/%Y', '1958-01-01', (n * 7919 % 16000) || ' days'),
    iif(n <= 170, datetime(joined, 'unixepoch'), joined * 1000),
    CASE WHEN n % 11 = 0 THEN 'H' WHEN n % 13 = 0 THEN 'D' ELSE 'A' END,
    '["BAS","PRM","BAS","STU","FAM2","OFP","FAM4"]' ->> (n % 7), n % 8 + 1,
    '["Y","N","yes","no","1","0","Y"]' ->> (n / 3 % 7), NULL
  FROM (
    SELECT n, unixepoch('2022-01-03 10:00') + n * 4 * 86400 AS joined,
      '["Anna","Jürgen","Sofia","Mateo","Søren","Inês","Nikos","Minjun","Lena","Paolo","Freja",
        "João","Eleni","Jiwoo","Tobias","Chiara","Mads","Marta","Yannis","Hana"]'
        ->> (n % 20) AS first_name,
      '["Müller","Rossi","Sørensen","Gonçalves","Papadakis","Kim","Weiß","Bianchi","Nielsen",
        "Araújo","Novak","Park","Huber","O''Neill","Lindqvist"]' ->> (n / 20 % 15) AS last_name
    FROM series WHERE n <= 300
  );
-- Soft-deleted rows. Their values match only the tasks that test soft deletion.
INSERT INTO members
  SELECT 300 + n, printf('M-%05d', 1300 + n),
    '["Rui","Carla","Duarte","Beatriz","Vasco","Leonor"]' ->> (n - 1), 'Teixeira',
    printf('member%d@example.com', 300 + n), printf('555-%04d', 300 + n), 'Lisboa', 'PT',
    printf('%d/07/1991', 13 + n), printf('2022-02-%d 10:00:00', 10 + n), 'A', 'FLX', 6, 'N',
    printf('2025-0%d-15 10:00:00', n)
  FROM series WHERE n <= 6;

CREATE TABLE staff (
  id INTEGER PRIMARY KEY, full_name TEXT, role TEXT, club_id INTEGER REFERENCES clubs,
  hired_on TEXT, hourly_rate TEXT, languages TEXT
);
INSERT INTO staff
  SELECT n,
    ('["BRANDT","COSTA","DAHL","FERRI","GRUBER","HOLM","LEE","MORAIS"]' ->> (n % 8)) || ', '
      || ('["Katrin","Luca","Oskar","Petra","Zoe"]' ->> (n % 5)),
    '["Trainer","Reception","trainer","Manager","TRAINER ","Cleaner","reception"]' ->> (n % 7),
    n % 8 + 1, strftime('%d.%m.%Y', '2022-06-01', (n * 389 % 1000) || ' days'),
    printf('€ %d,%s', 14 + n * 7 % 19, iif(n % 2, '50', '00')),
    '["de;en","en","it;en;de","pt;es","da;en","el;fr;en","ko","fr;pt","de"]' ->> (n % 9)
  FROM series WHERE n <= 40;

CREATE TABLE classes (
  id INTEGER PRIMARY KEY, title TEXT, club_id INTEGER REFERENCES clubs,
  instructor_id INTEGER REFERENCES staff, weekdays TEXT, start_time TEXT, duration TEXT,
  capacity TEXT, is_deleted INTEGER NOT NULL DEFAULT 0
);
INSERT INTO classes VALUES
  (1, 'Sunrise Yoga', 1, 7, 'mon,wed', '6:30', '1h', '18', 0),
  (2, 'Power Yoga', 1, 7, 'tue,thu', '18:00', '75 min', '20', 0),
  (3, 'Spin Express', 2, 9, 'mon,wed,fri', '7:15', '30 min', '24', 0),
  (4, 'Rückenfit', 3, 2, 'wed', '10:00', '45 min', '12', 0),
  (5, 'Aqua Gym', 4, 11, 'sat', '9:00', '45 min', '8', 0),
  (6, 'Boxing Basics', 5, 4, 'tue,fri', '19:30', '90 min', '16', 0),
  (7, 'Pilates Core', 6, 21, 'mon,thu', '12:15', '50 min', '9', 0),
  (8, 'Zumba Party', 7, 14, 'fri,sat', '20:00', '1h', '100', 0),
  (9, '태권도', 8, 23, 'wed,sat,sun', '17:00', '2h', '30', 0),
  (10, 'Trail Run', 3, 18, 'sun', '8:00', '2h', '25', 0),
  (11, 'Mobility', 2, 25, 'thu', '13:00', '30 min', '15', 0),
  (12, 'Step Classic', 1, 16, 'tue', '16:00', '45 min', '22', 1),
  (13, 'Tae Bo', 1, 32, 'thu', '15:00', '45 min', '22', 1);

CREATE TABLE booking_states (id INTEGER PRIMARY KEY, label TEXT);
INSERT INTO booking_states VALUES (1, 'booked'), (2, 'attended'), (7, 'no-show'), (9, 'cancelled');
CREATE TABLE bookings (
  id INTEGER PRIMARY KEY, member_id INTEGER REFERENCES members,
  class_id INTEGER REFERENCES classes, session_date TEXT, state INTEGER
);
INSERT INTO bookings
  SELECT n, n * 37 % 240 + 1, n % 11 + 1, strftime('%Y%m%d', '2025-01-06', (n / 3) || ' days'),
    '[2,2,7,2,9,2,1]' ->> (n % 7)
  FROM series WHERE n <= 400;

CREATE TABLE checkins (
  id INTEGER PRIMARY KEY, member_id INTEGER REFERENCES members, club_id INTEGER REFERENCES clubs,
  checked_in_at INTEGER
);
INSERT INTO checkins
  SELECT n, n * 53 % 180 + 1, n % 8 + 1,
    (unixepoch('2024-01-01 08:00') + n * 3 / 5 * 86400 + n % 5 * 3600) * iif(n % 8 < 3, 1000, 1)
  FROM series;

CREATE TABLE invoices (
  id INTEGER PRIMARY KEY, invoice_no TEXT UNIQUE, member_id INTEGER REFERENCES members,
  issued_on TEXT, due_on TEXT, total_cents INTEGER, status TEXT
);
INSERT INTO invoices
  SELECT n, printf('INV-%06d', n), n * 7 % 90 + 1, date('2022-12-31', n || ' days'),
    strftime('%d/%m/%Y', '2023-01-30', n || ' days'), 1900 + n * 13 % 9 * 1000,
    '["paid","PAID","open","paid","Paid ","void","OPEN","paid","paid","Open ","paid"]' ->> (n % 11)
  FROM series WHERE n <= 850;
CREATE TABLE invoices_archive AS SELECT * FROM invoices WHERE issued_on < '2024';
DELETE FROM invoices WHERE issued_on < '2024';

CREATE TABLE payments (
  id INTEGER PRIMARY KEY, invoice_id INTEGER REFERENCES invoices, paid_at INTEGER, amount TEXT,
  method TEXT
);
INSERT INTO payments (invoice_id, paid_at, amount, method)
  SELECT id, unixepoch(issued_on, '3 days', '11 hours') * 1000,
    printf('EUR %.2f', total_cents / 100.0),
    '["card","SEPA","Card","cash","sepa","CARD","PayPal"]' ->> (id % 7)
  FROM invoices WHERE lower(trim(status)) = 'paid';

CREATE TABLE suppliers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, payment_terms TEXT);
INSERT INTO suppliers VALUES
  (1, 'Bergquell Getränke GmbH', 'DE', 'NET30'), (2, 'Têxteis Douro Lda.', 'PT', 'NET60'),
  (3, 'Nordisk Sport A/S', 'DK', 'NET14'), (4, 'Nordisk Ernæring ApS', 'DK', 'NET30'),
  (5, 'Attrezzi Lario S.r.l.', 'IT', 'NET90');

CREATE TABLE products (
  id INTEGER PRIMARY KEY, sku TEXT UNIQUE, name TEXT, category TEXT,
  supplier_id INTEGER REFERENCES suppliers, price TEXT, stock TEXT, tags TEXT
);
INSERT INTO products VALUES
  (1, 'GT-001', 'Mineral Water', 'Getränke', 1, '1,50', '240', 'vegan|sugar-free'),
  (2, 'GT-002', 'Iso Drink', 'Getränke', 1, '2,75', '96', 'vegan'),
  (3, 'GT-003', 'Whey Shake', 'Getränke', 4, '4,25', '8', 'protein|non-vegan'),
  (4, 'SN-001', 'Oat Bar', 'Riegel', 4, '2,25', '130', 'organic|vegan'),
  (5, 'SN-002', 'Collagen Bar', 'Riegel', 4, '3,50', '45', 'non-vegan|protein'),
  (6, 'BK-001', 'Club T-Shirt', 'Bekleidung', 2, '19,50', '60', 'organic'),
  (7, 'BK-002', 'Club Hoodie', 'Bekleidung', 2, '49,00', '7', ''),
  (8, 'BK-003', 'Rain Jacket', 'Bekleidung', 2, '119,00', '12', 'recycled'),
  (9, 'ZB-001', 'Yoga Mat', 'Zubehör', 3, '34,50', '19', 'recycled'),
  (10, 'ZB-002', 'Towel Small', 'Zubehör', 2, '9,75', '100', 'organic'),
  (11, 'ZB-003', 'Towel Large', 'Zubehör', 2, '16,50', '3', 'organic'),
  (12, 'ZB-004', 'Padlock', 'Zubehör', 5, '6,00', '85', '');

CREATE TABLE equipment (
  id INTEGER PRIMARY KEY, asset_tag TEXT UNIQUE, kind TEXT, club_id INTEGER REFERENCES clubs,
  last_service TEXT, condition TEXT
);
INSERT INTO equipment
  SELECT n, printf('EQ/%04d', n),
    '["Laufband","Rudergerät","Crosstrainer","Beinpresse","Laufband"]' ->> (n % 5), n % 8 + 1,
    strftime('%d.%m.%Y', '2023-05-01', (n * 97 % 700) || ' days'),
    CASE WHEN n % 9 = 0 THEN 'defekt' WHEN n % 7 = 0 THEN 'in Reparatur' ELSE 'in Ordnung' END
  FROM series WHERE n <= 80;

CREATE TABLE support_tickets (
  id INTEGER PRIMARY KEY, member_id INTEGER REFERENCES members, subject TEXT, priority TEXT,
  opened_at DATETIME, closed_at DATETIME
);
INSERT INTO support_tickets
  SELECT n, n * 19 % 150 + 1,
    '["Lost card","Double charge","Sauna zu kalt","App login","Cacifo avariado"]' ->> (n % 5),
    '["P3-low","P2-normal","P1-urgent","P2-normal"]' ->> (n % 4),
    iif(n % 3, opened, datetime(opened, 'unixepoch')),
    CASE n % 7 WHEN 0 THEN NULL WHEN 3 THEN '' ELSE datetime(opened, 'unixepoch', '2 days') END
  FROM (SELECT n, unixepoch('2024-06-01 09:00') + n * 3 * 86400 AS opened FROM series)
  WHERE n <= 120;

CREATE TABLE leads (id INTEGER PRIMARY KEY, email TEXT, source TEXT, created_at INTEGER);
INSERT INTO leads
  SELECT n,
    printf('["lead%d@example.org","Lead%d@Example.org"," lead%d@example.org"]' ->> (n / 7 % 3),
      n % 45),
    '["instagram","walk-in","Instagram","referral","INSTAGRAM ","flyer","Walk-In"]' ->> (n % 7),
    unixepoch('2023-09-01 12:00') + n * 8 * 86400
  FROM series WHERE n <= 70;

CREATE TABLE vouchers (code TEXT PRIMARY KEY, discount TEXT, expires_on TEXT);
INSERT INTO vouchers VALUES
  ('WELCOME', '10%', '31/12/2026'), ('SPRING-24', '15%', '31/05/2024'),
  ('FRIEND', '5%', '01/02/2026'), ('BLACK-WEEK', '40%', '02/12/2024'),
  ('NEW-YEAR', '25%', '15/01/2025'), ('STAFF', '100%', '30/06/2027');

CREATE TABLE reviews (id INTEGER PRIMARY KEY, club_id INTEGER REFERENCES clubs, stars TEXT);
INSERT INTO reviews
  SELECT n, n % 8 + 1, substr('★★★★★', 1, 1 + n * n % 7 % 5) FROM series WHERE n <= 60;
UPDATE reviews SET stars = '★★★★' WHERE id % 9 = 0;

-- Stale copies, whose names and columns overlap those of the live tables.
CREATE TABLE checkins_archive AS
  SELECT n AS id, n % 80 + 1 AS member_id, n % 8 + 1 AS club_id,
    datetime('2023-01-01 09:00', (n * 2) || ' days') AS checked_in_at
  FROM series WHERE n <= 180;
CREATE TABLE members_backup_2023 AS SELECT * FROM members WHERE id <= 120;
CREATE TABLE members_old AS SELECT * FROM members WHERE id <= 60;
CREATE TABLE stg_members AS SELECT * FROM members WHERE id BETWEEN 250 AND 280;
CREATE TABLE tmp_members_dedupe AS SELECT * FROM members WHERE id % 40 = 0;
CREATE TABLE crm_members_export AS SELECT * FROM members WHERE id % 6 = 0;
CREATE TABLE clubs_old AS SELECT * FROM clubs WHERE id <= 4;
CREATE TABLE plans_2022 AS SELECT * FROM plans WHERE code LIKE '%S%';
CREATE TABLE staff_backup AS SELECT * FROM staff WHERE id <= 25;
CREATE TABLE stg_staff AS SELECT * FROM staff WHERE id > 34;
CREATE TABLE classes_draft AS SELECT * FROM classes WHERE id <= 5;
CREATE TABLE classes_2023 AS SELECT * FROM classes WHERE id > 6;
CREATE TABLE stg_bookings AS SELECT * FROM bookings WHERE id > 370;
CREATE TABLE bookings_test AS SELECT * FROM bookings WHERE id <= 10;
CREATE TABLE stg_checkins AS SELECT * FROM checkins WHERE id > 860;
CREATE TABLE checkins_import_errors AS SELECT * FROM checkins WHERE id % 150 = 0;
CREATE TABLE stg_invoices AS SELECT * FROM invoices WHERE id > 820;
CREATE TABLE invoices_export_tmp AS SELECT * FROM invoices WHERE id % 25 = 0;
CREATE TABLE stg_payments AS SELECT * FROM payments WHERE id > 280;
CREATE TABLE payments_reconciliation_tmp AS SELECT * FROM payments WHERE id % 20 = 0;
CREATE TABLE products_old AS SELECT * FROM products WHERE id <= 7;
CREATE TABLE stg_products AS SELECT * FROM products WHERE id > 8;
CREATE TABLE suppliers_backup AS SELECT * FROM suppliers WHERE id <= 3;
CREATE TABLE equipment_audit_2023 AS SELECT * FROM equipment WHERE id <= 30;
CREATE TABLE support_tickets_migration AS SELECT * FROM support_tickets WHERE id <= 40;
CREATE TABLE stg_leads AS SELECT * FROM leads WHERE id > 55;
CREATE TABLE vouchers_backup AS SELECT * FROM vouchers WHERE code < 'O';
CREATE TABLE stg_reviews AS SELECT * FROM reviews WHERE id > 50;

-- Peripheral tables, which no task uses.
CREATE TEMP VIEW filler AS
  SELECT n, date('2024-01-01', (n * 41) || ' days') AS day FROM series LIMIT 5;
CREATE TABLE member_notes (member_id INTEGER, note TEXT, created_at TEXT);
INSERT INTO member_notes SELECT n, '["Prefers mornings","Knee injury"]' ->> (n % 2), day FROM filler;
CREATE TABLE member_cards (member_id INTEGER, card_type TEXT, recorded_on TEXT);
INSERT INTO member_cards SELECT n, '["RFID","QR"]' ->> (n % 2), day FROM filler;
CREATE TABLE member_consents (member_id INTEGER, purpose TEXT, updated_at TEXT);
INSERT INTO member_consents SELECT n, '["photos","research"]' ->> (n % 2), day FROM filler;
CREATE TABLE member_goals (member_id INTEGER, goal TEXT, created_at TEXT);
INSERT INTO member_goals SELECT n, '["strength","endurance"]' ->> (n % 2), day FROM filler;
CREATE TABLE member_referrals (member_id INTEGER, reward TEXT, recorded_on TEXT);
INSERT INTO member_referrals SELECT n, '["free month","towel"]' ->> (n % 2), day FROM filler;
CREATE TABLE member_tags (member_id INTEGER, tag TEXT, updated_at TEXT);
INSERT INTO member_tags SELECT n, '["vip","corporate"]' ->> (n % 2), day FROM filler;
CREATE TABLE member_devices (member_id INTEGER, platform TEXT, created_at TEXT);
INSERT INTO member_devices SELECT n, '["ios","android"]' ->> (n % 2), day FROM filler;
CREATE TABLE body_measurements (member_id INTEGER, weight TEXT, recorded_on TEXT);
INSERT INTO body_measurements SELECT n, '["72 kg","81,5 kg"]' ->> (n % 2), day FROM filler;
CREATE TABLE loyalty_points (member_id INTEGER, points TEXT, updated_at TEXT);
INSERT INTO loyalty_points SELECT n, '["120","45"]' ->> (n % 2), day FROM filler;
CREATE TABLE guest_passes (member_id INTEGER, state TEXT, created_at TEXT);
INSERT INTO guest_passes SELECT n, '["used","unused"]' ->> (n % 2), day FROM filler;
CREATE TABLE parking_permits (member_id INTEGER, zone TEXT, recorded_on TEXT);
INSERT INTO parking_permits SELECT n, '["A","B"]' ->> (n % 2), day FROM filler;
CREATE TABLE locker_rentals (member_id INTEGER, locker TEXT, updated_at TEXT);
INSERT INTO locker_rentals SELECT n, '["A-007","B-112"]' ->> (n % 2), day FROM filler;
CREATE TABLE app_sessions (member_id INTEGER, app_version TEXT, created_at TEXT);
INSERT INTO app_sessions SELECT n, '["4.2","4.10"]' ->> (n % 2), day FROM filler;
CREATE TABLE email_log (member_id INTEGER, template TEXT, recorded_on TEXT);
INSERT INTO email_log SELECT n, '["welcome","reminder"]' ->> (n % 2), day FROM filler;
CREATE TABLE sms_log (member_id INTEGER, delivery TEXT, updated_at TEXT);
INSERT INTO sms_log SELECT n, '["sent","failed"]' ->> (n % 2), day FROM filler;
CREATE TABLE survey_responses (member_id INTEGER, answer TEXT, created_at TEXT);
INSERT INTO survey_responses SELECT n, '["ja","nein"]' ->> (n % 2), day FROM filler;
CREATE TABLE training_programs (member_id INTEGER, focus TEXT, recorded_on TEXT);
INSERT INTO training_programs SELECT n, '["legs","back"]' ->> (n % 2), day FROM filler;
CREATE TABLE staff_shifts (staff_id INTEGER, shift TEXT, updated_at TEXT);
INSERT INTO staff_shifts SELECT n, '["early","late"]' ->> (n % 2), day FROM filler;
CREATE TABLE staff_absences (staff_id INTEGER, reason TEXT, created_at TEXT);
INSERT INTO staff_absences SELECT n, '["Urlaub","krank"]' ->> (n % 2), day FROM filler;
CREATE TABLE staff_certificates (staff_id INTEGER, certificate TEXT, recorded_on TEXT);
INSERT INTO staff_certificates SELECT n, '["first aid","lifeguard"]' ->> (n % 2), day FROM filler;
CREATE TABLE payroll_runs (staff_id INTEGER, state TEXT, updated_at TEXT);
INSERT INTO payroll_runs SELECT n, '["draft","posted"]' ->> (n % 2), day FROM filler;
CREATE TABLE staff_keys (staff_id INTEGER, door TEXT, created_at TEXT);
INSERT INTO staff_keys SELECT n, '["main","office"]' ->> (n % 2), day FROM filler;
CREATE TABLE club_rooms (club_id INTEGER, room TEXT, recorded_on TEXT);
INSERT INTO club_rooms SELECT n, '["Studio 1","Pool"]' ->> (n % 2), day FROM filler;
CREATE TABLE club_opening_hours (club_id INTEGER, hours TEXT, updated_at TEXT);
INSERT INTO club_opening_hours SELECT n, '["06-22","08-20"]' ->> (n % 2), day FROM filler;
CREATE TABLE club_budgets (club_id INTEGER, budget TEXT, created_at TEXT);
INSERT INTO club_budgets SELECT n, '["120k","95k"]' ->> (n % 2), day FROM filler;
CREATE TABLE club_events (club_id INTEGER, event TEXT, recorded_on TEXT);
INSERT INTO club_events SELECT n, '["open day","summer party"]' ->> (n % 2), day FROM filler;
CREATE TABLE cleaning_log (club_id INTEGER, area TEXT, updated_at TEXT);
INSERT INTO cleaning_log SELECT n, '["sauna","showers"]' ->> (n % 2), day FROM filler;
CREATE TABLE energy_readings (club_id INTEGER, reading TEXT, created_at TEXT);
INSERT INTO energy_readings SELECT n, '["1.204 kWh","988 kWh"]' ->> (n % 2), day FROM filler;
CREATE TABLE incident_reports (club_id INTEGER, severity TEXT, recorded_on TEXT);
INSERT INTO incident_reports SELECT n, '["minor","major"]' ->> (n % 2), day FROM filler;
CREATE TABLE lost_and_found (club_id INTEGER, item TEXT, updated_at TEXT);
INSERT INTO lost_and_found SELECT n, '["keys","bottle"]' ->> (n % 2), day FROM filler;
CREATE TABLE access_gates (club_id INTEGER, firmware TEXT, created_at TEXT);
INSERT INTO access_gates SELECT n, '["2.1","3.0"]' ->> (n % 2), day FROM filler;
CREATE TABLE cash_registers (club_id INTEGER, state TEXT, recorded_on TEXT);
INSERT INTO cash_registers SELECT n, '["open","closed"]' ->> (n % 2), day FROM filler;
CREATE TABLE class_waitlist (class_id INTEGER, position TEXT, updated_at TEXT);
INSERT INTO class_waitlist SELECT n, '["1","2"]' ->> (n % 2), day FROM filler;
CREATE TABLE class_playlists (class_id INTEGER, genre TEXT, created_at TEXT);
INSERT INTO class_playlists SELECT n, '["pop","ambient"]' ->> (n % 2), day FROM filler;
CREATE TABLE class_substitutions (class_id INTEGER, reason TEXT, recorded_on TEXT);
INSERT INTO class_substitutions SELECT n, '["illness","training"]' ->> (n % 2), day FROM filler;
CREATE TABLE invoice_reminders (invoice_id INTEGER, level TEXT, updated_at TEXT);
INSERT INTO invoice_reminders SELECT n + 400, '["first","final"]' ->> (n % 2), day FROM filler;
CREATE TABLE invoice_exports (invoice_id INTEGER, target TEXT, created_at TEXT);
INSERT INTO invoice_exports SELECT n + 400, '["ledger","tax office"]' ->> (n % 2), day FROM filler;
CREATE TABLE payment_batches (payment_id INTEGER, state TEXT, recorded_on TEXT);
INSERT INTO payment_batches SELECT n, '["submitted","settled"]' ->> (n % 2), day FROM filler;
CREATE TABLE payment_disputes (payment_id INTEGER, outcome TEXT, updated_at TEXT);
INSERT INTO payment_disputes SELECT n, '["won","lost"]' ->> (n % 2), day FROM filler;
CREATE TABLE product_images (product_id INTEGER, view TEXT, created_at TEXT);
INSERT INTO product_images SELECT n, '["front","back"]' ->> (n % 2), day FROM filler;
CREATE TABLE product_barcodes (product_id INTEGER, symbology TEXT, recorded_on TEXT);
INSERT INTO product_barcodes SELECT n, '["EAN13","QR"]' ->> (n % 2), day FROM filler;
CREATE TABLE purchase_orders (supplier_id INTEGER, state TEXT, updated_at TEXT);
INSERT INTO purchase_orders SELECT n, '["ordered","received"]' ->> (n % 2), day FROM filler;
CREATE TABLE supplier_contacts (supplier_id INTEGER, department TEXT, created_at TEXT);
INSERT INTO supplier_contacts SELECT n, '["sales","billing"]' ->> (n % 2), day FROM filler;
CREATE TABLE equipment_warranties (equipment_id INTEGER, coverage TEXT, recorded_on TEXT);
INSERT INTO equipment_warranties SELECT n, '["parts","full"]' ->> (n % 2), day FROM filler;
CREATE TABLE equipment_manuals (equipment_id INTEGER, language TEXT, updated_at TEXT);
INSERT INTO equipment_manuals SELECT n, '["de","en"]' ->> (n % 2), day FROM filler;
CREATE TABLE ticket_comments (ticket_id INTEGER, comment TEXT, created_at TEXT);
INSERT INTO ticket_comments SELECT n, '["Called back","Forwarded"]' ->> (n % 2), day FROM filler;
CREATE TABLE lead_calls (lead_id INTEGER, result TEXT, recorded_on TEXT);
INSERT INTO lead_calls SELECT n, '["no answer","callback"]' ->> (n % 2), day FROM filler;
CREATE TABLE campaigns (budget_id INTEGER, channel TEXT, updated_at TEXT);
INSERT INTO campaigns SELECT n, '["print","radio"]' ->> (n % 2), day FROM filler;
CREATE TABLE sync_jobs (batch_id INTEGER, state TEXT, created_at TEXT);
INSERT INTO sync_jobs SELECT n, '["ok","failed"]' ->> (n % 2), day FROM filler;
CREATE TABLE audit_log (user_id INTEGER, action TEXT, recorded_on TEXT);
INSERT INTO audit_log SELECT n, '["login","export"]' ->> (n % 2), day FROM filler;
COMMIT;
