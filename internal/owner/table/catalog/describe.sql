-- One JSON object, in the shape of Table, for each oid in "found".
SELECT json_build_object(
    'Schema', n.nspname, 'Table', c.relname, 'Partitioned', c.relkind = 'p', 'RowSecurity', c.relrowsecurity, 'Rules', c.relhasrules,
    'Fingerprint', FINGERPRINT,
    'InsertTriggers', triggers.on_insert, 'UpdateTriggers', triggers.on_update,
    'Columns', (
        SELECT json_agg(json_build_object(
            'Name', a.attname, 'NotNull', a.attnotnull OR typed.not_null, 'Generated', a.attgenerated <> '',
            'Default', CASE WHEN a.attgenerated = '' THEN coalesce(pg_get_expr(d.adbin, d.adrelid), typed.fallback) END,
            'Identity', CASE a.attidentity WHEN 'a' THEN 'always' WHEN 'd' THEN 'default' END,
            'Sequence', (
                SELECT format('%I.%I', sn.nspname, s.relname)
                FROM pg_class s JOIN pg_namespace sn ON sn.oid = s.relnamespace
                WHERE s.relkind = 'S' AND s.oid IN (
                    SELECT refobjid FROM pg_depend
                    WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND pg_get_expr(d.adbin, d.adrelid) ~ '^nextval\([^()]*\)$'
                    UNION ALL
                    SELECT objid FROM pg_depend
                    WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND refobjsubid = a.attnum AND deptype = 'i')
                LIMIT 1),
            'Type', typed.own::jsonb || jsonb_build_object(
                'SQL', format_type(a.atttypid, a.atttypmod), 'Domain', typed.domain, 'Element', typed.element)
        ) ORDER BY a.attnum)
        FROM pg_attribute a
        LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum,
        LATERAL (
            -- From the declared type down through domains, and once into an array's elements.
            WITH RECURSIVE chain(oid, modifier, inside, depth) AS (
                SELECT a.atttypid, a.atttypmod, false, 0
                UNION ALL
                SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
                    greatest(chain.modifier, t.typtypmod), chain.inside OR t.typtype <> 'd', depth + 1
                FROM chain JOIN pg_type t ON t.oid = chain.oid
                WHERE t.typtype = 'd' OR (t.typcategory = 'A' AND t.typlen = -1 AND NOT chain.inside)
            )
            SELECT bool_or(t.typnotnull AND NOT inside) AS not_null, bool_or(t.typtype = 'd') AS domain,
                (array_agg(pg_get_expr(t.typdefaultbin, 0)) FILTER (WHERE depth = 0))[1] AS fallback,
                (array_agg(plain) FILTER (WHERE t.typtype <> 'd' AND NOT inside))[1] AS own,
                (array_agg(plain) FILTER (WHERE t.typtype <> 'd' AND inside))[1] AS element
            FROM chain JOIN pg_type t ON t.oid = chain.oid,
            LATERAL json_build_object(
                'Name', t.typname, 'Plain', format_type(t.oid, -1), 'SQL', format_type(t.oid, modifier), 'Modifier', modifier,
                'Enum', (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid)) AS plain
        ) typed
        WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped),
    'Unique', (
        SELECT json_agg(json_build_object(
            'Name', ic.relname, 'Primary', i.indisprimary, 'Predicate', pg_get_expr(i.indpred, i.indrelid),
            'Deferrable', NOT i.indimmediate,
            'Reads', (
                SELECT json_agg(attname ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND (
                    attnum = ANY (i.indkey[0:i.indnkeyatts - 1]) OR strpos(i.indexprs::text, ':varattno ' || attnum || ' ') > 0)),
            'NullsNotDistinct', to_jsonb(i) -> 'indnullsnotdistinct',
            'Parts', (
                SELECT json_agg(json_build_object(
                    'Column', (SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = i.indkey[k]),
                    'SQL', pg_get_indexdef(i.indexrelid, k + 1, false),
                    'Equals', (
                        SELECT format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
                        FROM pg_opclass oc
                        JOIN pg_amop ao ON ao.amopfamily = oc.opcfamily AND ao.amopstrategy = 3
                            AND ao.amoplefttype = oc.opcintype AND ao.amoprighttype = oc.opcintype
                        JOIN pg_operator o ON o.oid = ao.amopopr
                        WHERE oc.oid = i.indclass[k]),
                    'Collation', (
                        SELECT format('%s.%I', collnamespace::regnamespace, collname)
                        FROM pg_collation WHERE oid = i.indcollation[k] AND NOT collisdeterministic)
                ) ORDER BY k)
                FROM generate_series(0, i.indnkeyatts - 1) k)
        ) ORDER BY NOT i.indisprimary, i.indnkeyatts, ic.relname)
        FROM pg_index i JOIN pg_class ic ON ic.oid = i.indexrelid
        WHERE i.indrelid = c.oid AND i.indisunique AND i.indisvalid),
    'Exclusions', (
        SELECT json_agg(json_build_object('Name', conname, 'Deferrable', condeferrable) ORDER BY conname)
        FROM pg_constraint WHERE conrelid = c.oid AND contype = 'x'),
    'Checks', (
        SELECT json_agg(json_build_object(
            'Name', k.conname, 'SQL', pg_get_expr(k.conbin, k.conrelid),
            'Columns', (SELECT json_agg(attname) FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (k.conkey))
        ) ORDER BY k.conname)
        FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'c'),
    'ForeignKeys', keys.outgoing, 'ReferencedBy', keys.incoming
)::text
FROM found JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace,
LATERAL (
    -- The bits of tgtype: 1 for each row, 2 before, 4 insert, 16 update.
    SELECT bool_or(tgtype & 7 = 7) AS on_insert, bool_or(tgtype & 19 = 19) AS on_update
    FROM pg_trigger
    WHERE tgrelid IN (SELECT c.oid UNION ALL SELECT relid FROM pg_partition_tree(c.oid)) AND NOT tgisinternal AND tgenabled <> 'D'
) triggers,
LATERAL (
    SELECT json_agg(key ORDER BY k.conname) FILTER (WHERE k.conrelid = c.oid) AS outgoing,
        json_agg(key ORDER BY k.conname) FILTER (WHERE k.confrelid = c.oid) AS incoming
    FROM pg_constraint k
    JOIN pg_class f ON f.oid = k.conrelid JOIN pg_namespace fn ON fn.oid = f.relnamespace
    JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace tn ON tn.oid = t.relnamespace,
    LATERAL json_build_object(
        'Name', k.conname, 'Cascades', k.confdeltype NOT IN ('a', 'r'),
        'From', json_build_object('Schema', fn.nspname, 'Table', f.relname),
        'To', json_build_object('Schema', tn.nspname, 'Table', t.relname),
        'Columns', (SELECT json_agg(attname ORDER BY array_position(k.conkey, attnum)) FROM pg_attribute WHERE attrelid = f.oid AND attnum = ANY (k.conkey)),
        'RefColumns', (SELECT json_agg(attname ORDER BY array_position(k.confkey, attnum)) FROM pg_attribute WHERE attrelid = t.oid AND attnum = ANY (k.confkey))
    ) AS key
    WHERE k.contype = 'f' AND c.oid IN (k.conrelid, k.confrelid)
        -- Postgres copies a key for each partition at either end. Only this table's own copy counts.
        AND (k.conparentid = 0 OR (c.relispartition AND (f.oid = c.oid) = f.relispartition AND (t.oid = c.oid) = t.relispartition))
) keys
ORDER BY n.nspname, c.relname
