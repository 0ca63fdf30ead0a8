-- Tables as several frameworks make them, with rows of two tenants.
CREATE TABLE schema_migrations (version varchar PRIMARY KEY);
CREATE TABLE django_migrations (id serial PRIMARY KEY, name text);

CREATE TABLE accounts (id bigserial PRIMARY KEY, name varchar NOT NULL);
CREATE TABLE currencies (id serial PRIMARY KEY, code char(3) NOT NULL UNIQUE);
CREATE TABLE brands (id serial PRIMARY KEY, account_id bigint NOT NULL REFERENCES accounts, name varchar);
CREATE TABLE categories (
    id         bigserial PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts,
    name       varchar(40) NOT NULL,
    parent_id  bigint REFERENCES categories,
    created_at timestamp(6) NOT NULL,
    updated_at timestamp(6) NOT NULL,
    UNIQUE (account_id, name)
);
CREATE TYPE product_state AS ENUM ('draft', 'live');
CREATE TABLE products (
    id           bigserial PRIMARY KEY,
    account_id   bigint NOT NULL REFERENCES accounts,
    sku          varchar NOT NULL,
    notes        text NOT NULL,
    price        numeric(10, 2),
    state        product_state NOT NULL DEFAULT 'draft',
    category_id  bigint REFERENCES categories,
    currency_id  int REFERENCES currencies,
    brand_id     int REFERENCES brands,
    lock_version int NOT NULL DEFAULT 0,
    deleted_at   timestamp,
    created_at   timestamp(6) NOT NULL,
    updated_at   timestamp(6) NOT NULL
);
CREATE UNIQUE INDEX ON products (account_id, sku) WHERE deleted_at IS NULL;
CREATE TABLE reviews (id serial PRIMARY KEY, product_id bigint NOT NULL REFERENCES products, body text);
CREATE TABLE users (id uuid PRIMARY KEY, account_id bigint REFERENCES accounts, email varchar NOT NULL, password_digest varchar);
CREATE UNIQUE INDEX ON users (lower(email));

CREATE SCHEMA "Old: data";
CREATE TABLE "Old: data".products ("Item #" text, "null" int, "a, ""b""" boolean);

INSERT INTO accounts (name) VALUES ('Acme'), ('Other');
INSERT INTO currencies (code) VALUES ('EUR'), ('COP');
INSERT INTO brands (account_id, name) VALUES (1, 'Twin'), (1, 'Twin');
INSERT INTO categories (account_id, name, parent_id, created_at, updated_at)
VALUES (2, 'Tools', NULL, now(), now()), (1, 'Tools', NULL, now(), now()), (1, 'Saws', 2, now(), now());
INSERT INTO products (account_id, sku, notes, price, category_id, currency_id, brand_id, created_at, updated_at)
VALUES (1, '007', '', 9.5, 3, 2, 2, now(), now()), (1, 'B', 'Piña', NULL, NULL, NULL, NULL, now(), now()), (2, '007', 'Theirs', 1, 1, 1, NULL, now(), now());
INSERT INTO users VALUES (gen_random_uuid(), 1, 'Ana@example.com', 'hash');
INSERT INTO "Old: data".products VALUES ('x', 1, true);
