-- The rows of every table. Any of the three databases takes them, after its DDL in generated/.

INSERT INTO orders (id, day, updated_at, total, weight, paid, ticket, code, op) VALUES
  (4, '2025-07-01', '2025-07-01 08:12:36', 2395.40, 37.55, '1', '7e36df00-643a-429e-a0b2-bc671667c1a1', 'XFX', 'I'),
  (6, '2025-07-01', '2025-07-01 13:08:19', 2250.88, 9.14, '0', '8eb5a02d-cd35-4d0a-a26b-5e5edc32fe4e', 'FPR', 'I'),
  (7, '2025-07-01', '2025-07-01 15:20:41', 1363.51, 8.43, '1', '5bd01181-ffc6-4fcb-b656-6293d2d5a167', 'XCJ', 'I'),
  (10, '2025-07-01', '2025-07-01 21:57:06', 2454.11, 43.16, '1', '17399ca8-754a-4438-8745-18d8d5482ec6', 'KTT', 'I'),
  (5, '2025-07-03', '2025-07-03 16:57:39', 1950.78, 35.87, '1', 'a62f49f8-0b58-4885-84d5-8157b59d4337', 'CSP', 'U'),
  (14, '2025-07-03', '2025-07-03 14:57:50', 940.56, 25.17, '0', '43b2dea3-853e-4cab-8635-f26f8c25e6fe', 'KUZ', 'U'),
  (24, '2025-07-03', '2025-07-03 08:14:11', 629.19, 32.51, '1', '8a86edbe-37c8-421d-b822-fb18ad43cb0e', 'BHA', 'I'),
  (25, '2025-07-03', '2025-07-03 10:42:27', 12.67, 39.91, '1', 'f48c4b30-a6e5-48e4-9404-4892a03d2a78', 'FWI', 'I'),
  (15, '2025-07-02', '2025-07-02 09:39:00', 722.11, NULL, '0', 'e43be2f5-4829-4a94-bb3e-f097a91bf07e', 'GWI', 'I'),
  (16, '2025-07-02', '2025-07-02 12:21:04', 1102.54, NULL, '1', 'ba51ae45-9a79-41d8-a2ee-80678d254b5d', 'OTX', 'I'),
  (20, '2025-07-02', '2025-07-02 21:57:12', 1153.23, NULL, '1', '829c31aa-c456-4916-aa5c-7f950505a971', 'EIQ', 'I'),
  (30, '2025-07-03', '2025-07-03 22:19:28', 623.32, 39.42, '1', '006df3e0-d04f-4033-b076-2944863bb87c', 'KQJ', 'I'),
  (9, '2025-07-01', '2025-07-01 20:22:04', 58.64, 34.63, '0', '0f4a701c-e7a3-48e2-a33a-af9bd02a8866', 'PHU', 'I'),
  (35, '2025-07-05', '2025-07-05 17:18:41', 1291.90, 37.12, '0', '1c726cc6-dfbb-4e0a-ab49-9829c5e67517', 'UIQ', 'U'),
  (36, '2025-07-04', '2025-07-04 12:32:36', 122.26, 48.13, '0', 'dae7d174-adeb-4f71-9a40-ded21d0cae8a', 'OCC', 'I'),
  (37, '2025-07-04', '2025-07-04 14:30:09', 2237.91, 33.4, '1', '1ef48c5d-089a-4ffc-a5d4-5f17191656d9', 'RSN', 'I'),
  (40, '2025-07-04', '2025-07-04 22:06:03', 1731.73, 14.46, '0', '8e9b0c20-2ae4-4920-957e-153c76f2c8a4', 'XST', 'I'),
  (41, '2025-07-03', '2025-07-03 16:57:39', 1585.96, 3.12, '1', '0a32ec3b-baa8-4905-b6e9-e8ac53d62766', 'UKK', 'I'),
  (42, '2099-06-15', '2025-07-05 02:51:50', 1771.17, 21.33, '0', '53880144-6b8e-4c13-a0e5-4154d76208b9', 'GLM', 'I'),
  (44, '2025-07-05', '2025-07-05 07:20:40', 2128.04, 1.55, '1', 'bf97bf3f-6d4b-46c0-833e-6f4e640cd69d', 'EYJ', 'I'),
  (45, '2025-07-05', '2025-07-05 10:13:54', 488.01, 42.67, '0', '2965152d-d1f3-42db-ad9b-c649e9e53cbf', 'NJM', 'I'),
  (46, '2025-07-05', '2025-07-05 12:36:43', 2326.41, 3.82, '1', '7a310630-82fb-48ea-98dc-9b41711f8dbf', 'VQT', 'I'),
  (34, '2025-07-06', '2025-07-06 17:37:22', 1575.70, 2.36, '1', '94b03db7-8e02-4798-8f89-d0b17ed7a7d6', 'IQI', 'U'),
  (50, '2025-07-06', '2025-07-06 14:58:38', 1345.60, 8, '1', NULL, 'VFM', 'U'),
  (54, '2025-07-06', '2025-07-06 08:11:18', 1346.66, 4.54, '0', '87233abb-0de0-4b75-a77a-db8de38d7631', 'NNN', 'I'),
  (55, '2025-07-06', '2025-07-06 10:23:49', 1281.36, 33.01, '0', '61cac762-ad01-4bff-a199-1d2b4734416c', 'ABR', 'I'),
  (60, '2025-07-06', '2025-07-06 22:41:35', 930.34, 33.29, '0', '2e0cd591-a2ee-45c4-8efd-f2cb3087709a', 'EBC', 'I');

INSERT INTO people (id, v, n, op, loaded) VALUES
  (1, 'faro', 30, 'U', '2030-01-03 00:00:00.000001'),
  (2, 'evora', 10, 'I', '2030-01-03 00:00:00.000001');

INSERT INTO people_scd2 (id, v, n, op, valid_from, valid_to, is_current) VALUES
  (1, 'porto', 10, 'I', 10, 30, '0'),
  (1, 'faro', 30, 'U', 30, NULL, '1'),
  (2, 'evora', 10, 'I', 10, NULL, '1'),
  (4, 'lagos', 10, 'I', 10, 40, '0');

INSERT INTO prices (id, v) VALUES
  (1, 'a'),
  (2, 'b');

INSERT INTO prices_scd2 (id, v, valid_from, valid_to, is_current) VALUES
  (1, 'a', '2026-03-01 00:00:00', NULL, '1'),
  (2, 'a', '2026-03-01 00:00:00', '2026-03-03 00:00:00', '0'),
  (2, 'b', '2026-03-03 00:00:00', NULL, '1'),
  (3, 'a', '2026-03-01 00:00:00', '2026-03-05 00:00:00', '0');

INSERT INTO stock (id, v) VALUES
  (4, 'a'),
  (1, 'c'),
  (2, 'c'),
  (3, 'c');

INSERT INTO tidemark_changes_prices (id, v, _tm_deleted, _tm_rescued, _tm_time) VALUES
  (1, 'a', '0', NULL, '2026-03-01 00:00:00'),
  (3, 'a', '0', NULL, '2026-03-01 00:00:00'),
  (2, 'a', '0', NULL, '2026-03-01 00:00:00'),
  (2, 'b', '0', NULL, '2026-03-03 00:00:00'),
  (3, NULL, '1', NULL, '2026-03-05 00:00:00');

INSERT INTO tidemark_control (datasource_id, last_watermark, last_max_id, updated_at, run_id, format_version, settings, last_content_at, rows_late, worst_lateness) VALUES
  ('orders', '2025-07-06 00:00:00', NULL, '2026-12-30 23:43:08.525914', '20261230T234308Z-sklwiqdl', 2, '{"table":"orders","default_schema":"public","owned":true,"files":"orders/*.csv","folder":"33f156ecde9fc1c3","key":["id"],"sequence_by":["updated_at"],"columns":["id","day","updated_at","total","weight","paid","ticket","code","op"],"types":{"code":{"type":"string"},"day":{"type":"date"},"id":{"type":"int"},"op":{"type":"string"},"paid":{"type":"bool"},"ticket":{"type":"uuid"},"total":{"type":"decimal","precision":9,"scale":2},"updated_at":{"type":"timestamp"},"weight":{"type":"float"}},"delete_column":"op","delete_values":["D"],"mark":"date day","fingerprint":"528ac6cf57aeec69"}', '2026-12-30 23:43:08.490977', 7, 172800000000),
  ('people', NULL, NULL, '2030-01-05 00:00:00.000001', '20300105T000000Z-kjvsugeg', 2, '{"table":"people","default_schema":"public","owned":true,"files":"people/*","folder":"448dcd9e5a4df261","key":["id"],"sequence_by":["n"],"columns":["id","v","n","op"],"types":{"id":{"type":"int"},"n":{"type":"int"},"op":{"type":"string"},"v":{"type":"string"}},"delete_column":"op","delete_values":["D"],"load_time_column":"loaded","scd2":{"table":"people_scd2","key":["id"],"tracked":["v"]},"fingerprint":"82de4792b9536a1f","settled":"fa6e678b0eb6fe0e07848c506530c11c"}', '2030-01-03 00:00:00.000001', 0, 0),
  ('prices', NULL, NULL, '2030-01-03 00:00:00.000001', '20300103T000000Z-avjg6rio', 2, '{"table":"prices","default_schema":"public","owned":true,"files":"prices/*.csv","folder":"448dcd9e5a4df261","file_date":{"pattern":"(\\d{8})"},"key":["id"],"columns":["id","v"],"types":{"id":{"type":"int"},"v":{"type":"string"}},"snapshot":true,"scd2":{"table":"prices_scd2","key":["id"],"tracked":["v"]},"has_changes":true,"fingerprint":"5ec22f740e7d36b9","settled":"9c1c2398faf065b0a58dea60dc3f5d12"}', '2030-01-03 00:00:00.000001', 0, 0),
  ('stock', NULL, NULL, '2030-01-02 00:00:00.000001', '20300102T000000Z-xa747e2j', 2, '{"table":"stock","default_schema":"public","owned":true,"files":"stock/*.csv","folder":"448dcd9e5a4df261","key":["id"],"columns":["id","v"],"types":{"id":{"type":"int"},"v":{"type":"string"}},"fingerprint":"c211eddf35d8d588","settled":"fd661e39e914f975d5c868aebbba15be"}', '2030-01-02 00:00:00.000001', 0, 0);

INSERT INTO tidemark_erased (datasource_id, hash, salt, basis, run_id, erased_at) VALUES
  ('people', '307015e94422affe1b16ddd2d97bb350fe242889189468e3d01b58e15369cc59', 'ML4H2HV67VUKDBBEMK3YCPFNJY', '{"kind":"key","columns":[{"name":"id","type":"int"}]}', '20300106T000000Z-adidztk5', '2030-01-06 00:00:00.000001');

INSERT INTO tidemark_files (datasource_id, version, path, state, file_rank, size, stamp, sha256, fingerprint, window_floor, rows_accepted, rows_rejected, rows_skipped, note, run_id, recorded_at, first_version, first_run_id, first_recorded_at) VALUES
  ('orders', 2, 'orders/2025-07-01.csv', 'applied', 4294967296, 530, '212-184ee4e43bc2cc00-18f62ca4ef636fb8-9f00f9', '018ce77fc3f1cd9586dd066c5c7c191f6291b2b47bed84d0f25255ed05a896b7', '528ac6cf57aeec69', NULL, 5, 0, 0, NULL, '20261230T234307Z-6ouzd7ba', '2026-12-30 23:43:08.003019', NULL, NULL, NULL),
  ('orders', 5, 'orders/2025-07-02.csv', 'applied', 6442450944, 587, '24b-184f3318dff4b400-18f62ca4f50d25e1-9f00fa', '24a60a1009b06f0c67dd5eb69565099d2935241f6552e1643ba319692d3c87f7', '528ac6cf57aeec69', NULL, 6, 0, 0, '[{"kind":"column_dropped","column":"weight","message":"column weight is missing, and is read as NULL"},{"kind":"column_renamed","column":"code","message":"column code is read from the header \"sku\""}]', '20261230T234308Z-k6o2e2nh', '2026-12-30 23:43:08.248934', NULL, NULL, NULL),
  ('orders', 6, 'orders/2025-07-03.csv', 'applied', 8589934592, 666, '29a-184f33451cd6a000-18f62ca4f568644a-9f00fb', 'e038e293161e30d0f9bf660adc0eb53d49ccfb98d396640e881ae616b32a7537', '528ac6cf57aeec69', NULL, 6, 0, 0, '[{"kind":"column_added","column":"source_system","message":"new column \"source_system\" is not in the manifest; its values are kept for explain, and are not in the table"},{"kind":"column_moved","column":"updated_at","message":"the columns are not in the manifest''s order (updated_at comes before day), and are read by name"}]', '20261230T234308Z-k6o2e2nh', '2026-12-30 23:43:08.248934', NULL, NULL, NULL),
  ('orders', 8, 'orders/2025-07-04.csv', 'applied', 12884901888, 631, '277-184f38adfd43f800-18f62ca4fd6560e2-9f00ea', '1097508c1fc89fe23df8706a1eb58529b184c25f59363905bc520eed57c6674b', '528ac6cf57aeec69', NULL, 6, 0, 0, NULL, '20261230T234308Z-i6juely6', '2026-12-30 23:43:08.374894', NULL, NULL, NULL),
  ('orders', 9, 'orders/2025-07-05.csv', 'applied', 17179869184, 1823, '71f-1842ec0e687ea000-18f62ca4fd9c2a71-9f00ed', 'f364ac705d13d9d073a9d7a1b3bf11128fde5c0e750d1b8de3df375ae5718ce8', '528ac6cf57aeec69', NULL, 13, 1, 0, '{"layouts":[{"dialect":{"Delimiter":9,"Backslash":false,"Quote":0,"LongDelimiter":""},"columns":["id","day","updated_at","total","weight","paid","ticket","code","op"]}]}', '20261230T234308Z-i6juely6', '2026-12-30 23:43:08.374894', NULL, NULL, NULL),
  ('orders', 10, 'orders/2025-07-06.csv', 'applied', 21474836480, 593, '251-184f38adfd43f800-18f62ca5048c6ee3-9f00fe', 'cd1966feef0b607ae7bea6db48e7836d5c9386ff370d2a95b42f159a5a3f51da', '528ac6cf57aeec69', NULL, 6, 0, 0, NULL, '20261230T234308Z-sklwiqdl', '2026-12-30 23:43:08.490977', NULL, NULL, NULL),
  ('orders', 12, 'orders/bad.csv', 'held', 0, 11, 'b-18f62ca504b9c90d-18f62ca504b9c90d-9f00ff', '1392fc55e598ca7f893279d28ef614a586be0d428a112f15b7756e50441e10e3', '528ac6cf57aeec69', NULL, 0, 0, 0, '{"cause":"malformed","line":1,"reason":"no header: none of the first 100 rows names any of \"id\", \"day\", \"updated_at\", \"total\", \"weight\", \"paid\", \"ticket\", \"code\", \"op\"; this row has \"nonsense\"; add aliases for other names, or check csv.header (false reads by position), csv.skip_rows, csv.delimiter and csv.encoding","basis":"64f9267a685458c8"}', '20261230T234308Z-sklwiqdl', '2026-12-30 23:43:08.490977', NULL, NULL, NULL),
  ('people', 9, 'people/4.zip', 'applied', 17179869184, 148, '94-18f62ca51af5bce7-18f62ca51af5bce7-9f0102', 'c61bc6735db84872783a0fd910201828b5d9ca70bf97f32c2b132b6c6b689573', '82de4792b9536a1f', NULL, 1, 0, 0, '{"members":["a.csv"]}', '20300105T000000Z-kjvsugeg', '2030-01-05 00:00:00.000001', 5, '20300103T000000Z-4d6gf7ki', '2030-01-03 00:00:00.000001'),
  ('people', 8, 'people/2.csv', 'applied', 8589934592, 36, '24-18f62ca51af5bce7-18f62ca51af5bce7-9f0009', '72ba0da3ea1782968db0f4be89c1dbdd4f80450a2606f3938a983d4d03f290b7', '82de4792b9536a1f', NULL, 1, 0, 1, NULL, '20300105T000000Z-kjvsugeg', '2030-01-05 00:00:00.000001', 4, '20300103T000000Z-4d6gf7ki', '2030-01-03 00:00:00.000001'),
  ('people', 1, 'people/1.csv', 'applied', 4294967296, 76, '4c-18f62ca50a824fe4-18f62ca50a824fe4-9f0102', '16838f6b91fb460d253f09b41362a1d38c2dde1cdc5c2bfd7b297bb45c68f06f', '82de4792b9536a1f', NULL, 3, 0, 2, '{"layouts":[{"dialect":{"Delimiter":44,"Backslash":false,"Quote":0,"LongDelimiter":""},"columns":["id","v","n","op"]}]}', '20300101T000000Z-6i5el7fm', '2030-01-01 00:00:00.000001', NULL, NULL, NULL),
  ('prices', 1, 'prices/20260301.csv', 'superseded', 4294967296, 17, '11-18f62ca5369dd0ec-18f62ca5369dd0ec-9f0105', 'dc8cc87713b63508bb3895d1fc83e71164b3828fcf511f833eb6e24545bac9e2', '5ec22f740e7d36b9', NULL, 3, 0, 0, '{"date":"2026-03-01T00:00:00Z"}', '20300101T000000Z-zotaeq6k', '2030-01-01 00:00:00.000001', NULL, NULL, NULL),
  ('prices', 2, 'prices/20260303.csv', 'superseded', 8589934592, 17, '11-18f62ca53e71814b-18f62ca53e71814b-9f0105', '6d05949fdc7a5e962ef05ae1e878f20aee6643602456e2d2ceaad2c72de6786e', '5ec22f740e7d36b9', NULL, 3, 0, 0, '{"date":"2026-03-03T00:00:00Z"}', '20300102T000000Z-qtwiza5r', '2030-01-02 00:00:00.000001', NULL, NULL, NULL),
  ('prices', 4, 'prices/20260305.csv', 'applied', 12884901888, 13, 'd-18f62ca547508157-18f62ca547508157-9f0069', 'b5dccbd508bffd775a0ead9a1d4f398ecdb581e3ad27281047d0119b89c09a7d', '5ec22f740e7d36b9', NULL, 2, 0, 0, '{"date":"2026-03-05T00:00:00Z"}', '20300103T000000Z-avjg6rio', '2030-01-03 00:00:00.000001', NULL, NULL, NULL),
  ('stock', 1, 'stock/1.csv', 'applied', 4294967296, 13, 'd-18f62ca54dbe39f0-18f62ca54dbe39f0-9f007e', '5aba2c21d2785814cdb20bb60bcc4be5b3f477a343e8f6dcdcdb4f34be0a63d5', 'c211eddf35d8d588', NULL, 2, 0, 0, NULL, '20300101T000000Z-vfxbtygm', '2030-01-01 00:00:00.000001', NULL, NULL, NULL),
  ('stock', 2, 'stock/2.csv', 'applied', 8589934592, 9, '9-18f62ca54e0dc3f4-18f62ca54e0dc3f4-9f0081', '61c591c13ac32864f42c3101c20394615b4fec206973baf1f87724be0bb6348c', 'c211eddf35d8d588', NULL, 1, 0, 0, NULL, '20300101T000000Z-vfxbtygm', '2030-01-01 00:00:00.000001', NULL, NULL, NULL),
  ('stock', 3, 'stock/3.csv', 'applied', 12884901888, 17, '11-18f62ca553ecadb3-18f62ca553ecadb3-9f000c', '4481a8b6a3fd69dc704ff39175e5e9e62260608bd1e727d58eda65bb21320da1', 'c211eddf35d8d588', NULL, 3, 0, 0, NULL, '20300102T000000Z-xa747e2j', '2030-01-02 00:00:00.000001', NULL, NULL, NULL);

INSERT INTO tidemark_history_orders (id, day, updated_at, total, weight, paid, ticket, code, op, _tm_rank, _tm_version, _tm_line, _tm_deleted, _tm_rescued) VALUES
  (4, '2025-07-01', '2025-07-01 08:12:36', 2395.40, 37.55, '1', '7e36df00-643a-429e-a0b2-bc671667c1a1', 'XFX', 'I', 4294967296, 2, 2, '0', NULL),
  (6, '2025-07-01', '2025-07-01 13:08:19', 2250.88, 9.14, '0', '8eb5a02d-cd35-4d0a-a26b-5e5edc32fe4e', 'FPR', 'I', 4294967296, 2, 3, '0', NULL),
  (7, '2025-07-01', '2025-07-01 15:20:41', 1363.51, 8.43, '1', '5bd01181-ffc6-4fcb-b656-6293d2d5a167', 'XCJ', 'I', 4294967296, 2, 4, '0', NULL),
  (8, '2025-07-01', '2025-07-01 17:44:29', 666.94, 9.49, '0', '0e0795ea-adfc-4354-a468-e09552e272eb', 'ZWA', 'I', 4294967296, 2, 5, '0', NULL),
  (10, '2025-07-01', '2025-07-01 21:57:06', 2454.11, 43.16, '1', '17399ca8-754a-4438-8745-18d8d5482ec6', 'KTT', 'I', 4294967296, 2, 6, '0', NULL),
  (14, '2025-07-02', '2025-07-02 08:16:46', 2094.21, NULL, '1', '43b2dea3-853e-4cab-8635-f26f8c25e6fe', 'HWE', 'I', 6442450944, 5, 2, '0', NULL),
  (15, '2025-07-02', '2025-07-02 09:39:00', 722.11, NULL, '0', 'e43be2f5-4829-4a94-bb3e-f097a91bf07e', 'GWI', 'I', 6442450944, 5, 3, '0', NULL),
  (16, '2025-07-02', '2025-07-02 12:21:04', 1102.54, NULL, '1', 'ba51ae45-9a79-41d8-a2ee-80678d254b5d', 'OTX', 'I', 6442450944, 5, 4, '0', NULL),
  (8, '2025-07-02', '2025-07-02 14:40:03', NULL, NULL, NULL, NULL, NULL, 'D', 6442450944, 5, 5, '1', NULL),
  (5, '2025-07-02', '2025-07-02 17:54:10', 2398.22, NULL, '1', '4b26a1fd-1b5b-4bf7-bf45-c5b114d0f117', 'CSP', 'U', 6442450944, 5, 6, '0', NULL),
  (20, '2025-07-02', '2025-07-02 21:57:12', 1153.23, NULL, '1', '829c31aa-c456-4916-aa5c-7f950505a971', 'EIQ', 'I', 6442450944, 5, 7, '0', NULL),
  (24, '2025-07-03', '2025-07-03 08:14:11', 629.19, 32.51, '1', '8a86edbe-37c8-421d-b822-fb18ad43cb0e', 'BHA', 'I', 8589934592, 6, 2, '0', '{"source_system":"pos"}'),
  (25, '2025-07-03', '2025-07-03 10:42:27', 12.67, 39.91, '1', 'f48c4b30-a6e5-48e4-9404-4892a03d2a78', 'FWI', 'I', 8589934592, 6, 3, '0', '{"source_system":"erp"}'),
  (26, '2025-07-03', '2025-07-03 12:29:38', 1303.20, 14.38, '1', '3f38e151-5eb3-4440-bb3f-eeb663bc6401', 'CTH', 'I', 8589934592, 6, 4, '0', '{"source_system":"web"}'),
  (14, '2025-07-03', '2025-07-03 14:57:50', 940.56, 25.17, '0', '43b2dea3-853e-4cab-8635-f26f8c25e6fe', 'KUZ', 'U', 8589934592, 6, 5, '0', '{"source_system":"web"}'),
  (5, '2025-07-03', '2025-07-03 16:57:39', 1950.78, 35.87, '1', 'a62f49f8-0b58-4885-84d5-8157b59d4337', 'CSP', 'U', 8589934592, 6, 6, '0', '{"source_system":"web"}'),
  (30, '2025-07-03', '2025-07-03 22:19:28', 623.32, 39.42, '1', '006df3e0-d04f-4033-b076-2944863bb87c', 'KQJ', 'I', 8589934592, 6, 7, '0', '{"source_system":"pos"}'),
  (34, '2025-07-04', '2025-07-04 07:37:15', 445.55, 20.58, '1', '94b03db7-8e02-4798-8f89-d0b17ed7a7d6', 'OZQ', 'I', 12884901888, 8, 2, '0', NULL),
  (35, '2025-07-04', '2025-07-04 10:04:15', 218.83, 40.3, '0', '0e0795ea-adfc-4354-a468-e09552e272eb', 'UIQ', 'I', 12884901888, 8, 3, '0', NULL),
  (36, '2025-07-04', '2025-07-04 12:32:36', 122.26, 48.13, '0', 'dae7d174-adeb-4f71-9a40-ded21d0cae8a', 'OCC', 'I', 12884901888, 8, 4, '0', NULL),
  (37, '2025-07-04', '2025-07-04 14:30:09', 2237.91, 33.4, '1', '1ef48c5d-089a-4ffc-a5d4-5f17191656d9', 'RSN', 'I', 12884901888, 8, 5, '0', NULL),
  (26, '2025-07-04', '2025-07-04 17:36:01', NULL, NULL, NULL, NULL, NULL, 'D', 12884901888, 8, 6, '1', NULL),
  (40, '2025-07-04', '2025-07-04 22:06:03', 1731.73, 14.46, '0', '8e9b0c20-2ae4-4920-957e-153c76f2c8a4', 'XST', 'I', 12884901888, 8, 7, '0', NULL),
  (44, '2025-07-05', '2025-07-05 07:20:40', 2128.04, 1.55, '1', 'bf97bf3f-6d4b-46c0-833e-6f4e640cd69d', 'EYJ', 'I', 17179869184, 9, 2, '0', NULL),
  (45, '2025-07-05', '2025-07-05 10:13:54', 488.01, 42.67, '0', '2965152d-d1f3-42db-ad9b-c649e9e53cbf', 'NJM', 'I', 17179869184, 9, 3, '0', NULL),
  (46, '2025-07-05', '2025-07-05 12:36:43', 2326.41, 3.82, '1', '7a310630-82fb-48ea-98dc-9b41711f8dbf', 'VQT', 'I', 17179869184, 9, 4, '0', NULL),
  (47, '2025-07-05', '2025-07-05 14:34:57', 1781.73, 28.62, '1', 'b4e7394a-50b1-4c71-b085-a68275948ab0', 'BOT', 'I', 17179869184, 9, 5, '0', NULL),
  (35, '2025-07-05', '2025-07-05 17:18:41', 1291.90, 37.12, '0', '1c726cc6-dfbb-4e0a-ab49-9829c5e67517', 'UIQ', 'U', 17179869184, 9, 6, '0', NULL),
  (50, '2025-07-05', '2025-07-05 22:35:13', 1123.03, 7.27, '1', '0f436c2d-717a-486b-8805-9483c4865aec', 'VFM', 'I', 17179869184, 9, 7, '0', NULL),
  (9, '2025-07-01', '2025-07-01 20:22:04', 58.64, 34.63, '0', '0f4a701c-e7a3-48e2-a33a-af9bd02a8866', 'PHU', 'I', 17179869184, 9, 8, '0', NULL),
  (14, '2025-07-03', '2025-07-03 14:47:50', 1187.67, 5.53, '1', 'f213757d-b7af-4106-94b4-2d5fe6e132c4', 'HWE', 'U', 17179869184, 9, 9, '0', NULL),
  (47, '2025-07-05', '2025-07-05 22:35:13', NULL, NULL, NULL, NULL, NULL, 'D', 17179869184, 9, 10, '1', NULL),
  (47, '2025-07-05', '2025-07-05 22:25:13', 2335.60, 31.13, '1', 'b4e7394a-50b1-4c71-b085-a68275948ab0', 'BOT', 'U', 17179869184, 9, 11, '0', NULL),
  (45, '2025-07-05', '2025-07-05 10:13:54', 488.01, 42.67, '0', '2965152d-d1f3-42db-ad9b-c649e9e53cbf', 'NJM', 'I', 17179869184, 9, 12, '0', NULL),
  (41, '2025-07-03', '2025-07-03 16:57:39', 1585.96, 3.12, '1', '0a32ec3b-baa8-4905-b6e9-e8ac53d62766', 'UKK', 'I', 17179869184, 9, 13, '0', NULL),
  (42, '2099-06-15', '2025-07-05 02:51:50', 1771.17, 21.33, '0', '53880144-6b8e-4c13-a0e5-4154d76208b9', 'GLM', 'I', 17179869184, 9, 14, '0', NULL),
  (54, '2025-07-06', '2025-07-06 08:11:18', 1346.66, 4.54, '0', '87233abb-0de0-4b75-a77a-db8de38d7631', 'NNN', 'I', 21474836480, 10, 2, '0', NULL),
  (55, '2025-07-06', '2025-07-06 10:23:49', 1281.36, 33.01, '0', '61cac762-ad01-4bff-a199-1d2b4734416c', 'ABR', 'I', 21474836480, 10, 3, '0', NULL),
  (47, '2025-07-06', '2025-07-06 12:35:37', NULL, NULL, NULL, NULL, NULL, 'D', 21474836480, 10, 4, '1', NULL),
  (50, '2025-07-06', '2025-07-06 14:58:38', 1345.60, 8, '1', NULL, 'VFM', 'U', 21474836480, 10, 5, '0', NULL),
  (34, '2025-07-06', '2025-07-06 17:37:22', 1575.70, 2.36, '1', '94b03db7-8e02-4798-8f89-d0b17ed7a7d6', 'IQI', 'U', 21474836480, 10, 6, '0', NULL),
  (60, '2025-07-06', '2025-07-06 22:41:35', 930.34, 33.29, '0', '2e0cd591-a2ee-45c4-8efd-f2cb3087709a', 'EBC', 'I', 21474836480, 10, 7, '0', NULL);

INSERT INTO tidemark_history_people (id, v, n, op, _tm_rank, _tm_version, _tm_line, _tm_deleted, _tm_rescued) VALUES
  (1, 'porto', 10, 'I', 4294967296, 1, 2, '0', NULL),
  (2, 'evora', 10, 'I', 4294967296, 1, 3, '0', NULL),
  (4, 'lagos', 10, 'I', 4294967296, 1, 6, '0', NULL),
  (1, 'faro', 30, 'U', 8589934592, 8, 2, '0', NULL),
  (4, NULL, 40, 'D', 17179869184, 9, 2, '1', NULL);

INSERT INTO tidemark_history_prices (id, v, _tm_rank, _tm_version, _tm_line, _tm_deleted, _tm_rescued) VALUES
  (1, 'a', 12884901888, 4, 2, '0', NULL),
  (2, 'b', 12884901888, 4, 3, '0', NULL);

INSERT INTO tidemark_history_stock (id, v, _tm_rank, _tm_version, _tm_line, _tm_deleted, _tm_rescued) VALUES
  (4, 'a', 4294967296, 1, 3, '0', NULL),
  (1, 'c', 12884901888, 3, 2, '0', NULL),
  (2, 'c', 12884901888, 3, 3, '0', NULL),
  (3, 'c', 12884901888, 3, 4, '0', NULL);

INSERT INTO tidemark_past_files (datasource_id, entry, version, path, state, size, sha256, rows_accepted, rows_rejected, rows_skipped, run_id, recorded_at, ended_run_id, ended_at, successor) VALUES
  ('orders', 3, 1, 'orders/2025-07-01.csv', 'replaced', 624, '241be3812369ad4f7c57f4e799cf74ac869b5171b199ddec8a87c647f998a259', 6, 0, 0, '20261230T234307Z-gljiz5vj', '2026-12-30 23:43:07.829325', '20261230T234307Z-6ouzd7ba', '2026-12-30 23:43:08.003019', NULL),
  ('orders', 7, 4, 'orders/2025-07-03.csv', 'replaced', 566, 'b7eb7986e98d2eb4cbada539478c06f734d1d0f76b3000d3a69b898427817915', 5, 0, 0, '20261230T234308Z-2kpxwu5b', '2026-12-30 23:43:08.144975', '20261230T234308Z-k6o2e2nh', '2026-12-30 23:43:08.248934', NULL),
  ('people', 6, 2, 'people/2.csv', 'replaced', 49, 'c4e75faad5fbe96698cc41b86694988c7c306d6a45c2ade4c83c1dceb76a036c', 3, 0, 0, '20300102T000000Z-ua35btck', '2030-01-02 00:00:00.000001', '20300103T000000Z-4d6gf7ki', '2030-01-03 00:00:00.000001', NULL),
  ('people', 7, 3, 'people/3.csv', 'withdrawn', 23, '5de12457546429d9cc48e46baa38ebc9720b944323c721c24f5bb2c406fa87e0', 1, 0, 0, '20300102T000000Z-ua35btck', '2030-01-02 00:00:00.000001', '20300104T000000Z-ogs46hen', '2030-01-04 00:00:00.000001', NULL),
  ('prices', 3, 1, 'prices/20260301.csv', 'superseded', 17, 'dc8cc87713b63508bb3895d1fc83e71164b3828fcf511f833eb6e24545bac9e2', 3, 0, 0, '20300101T000000Z-zotaeq6k', '2030-01-01 00:00:00.000001', '20300102T000000Z-qtwiza5r', '2030-01-02 00:00:00.000001', 'prices/20260303.csv'),
  ('prices', 5, 2, 'prices/20260303.csv', 'superseded', 17, '6d05949fdc7a5e962ef05ae1e878f20aee6643602456e2d2ceaad2c72de6786e', 3, 0, 0, '20300102T000000Z-qtwiza5r', '2030-01-02 00:00:00.000001', '20300103T000000Z-avjg6rio', '2030-01-03 00:00:00.000001', 'prices/20260305.csv');

INSERT INTO tidemark_pruned (datasource_id, version, rows_pruned, untimed, row_groups, covers) VALUES
  ('stock', 1, 1, '1', 'YmABBAAA//8=', NULL),
  ('stock', 2, 1, '1', 'YuAABAAA//8=', NULL),
  ('stock', 3, 0, '0', NULL, 'YmFiZmJkYmAABAAA//8=');

INSERT INTO tidemark_rejects (datasource_id, version, line, column_name, reason, raw, row_key) VALUES
  ('orders', 9, 15, 'day', '"not known" is not a date in a known form; list it in nulls if it means no value, or use type: string', ' 43  	 not known  	 2025-07-05T05:03:32Z  	 2425.85  	 29.47  	 true  	 33ac77fe-c55c-4295-800a-261398e88221  	 CLD  	 I  ', '43');

INSERT INTO tidemark_runs (datasource_id, run_number, run_id, started_at, seconds, outcome, error, files_read, files_unchanged, files_held, files_skipped, rows_read, rows_rejected, rows_skipped, rows_late, rows_inserted, rows_updated, rows_deleted, bytes_read, bytes_total, rows_merged) VALUES
  ('orders', 1, '20261230T234307Z-gljiz5vj', '2026-12-30 23:43:07.829325', 0.20014927, 'done', NULL, 1, 0, 0, 0, 6, 0, 0, 0, 6, 0, 0, 624, 624, 0),
  ('orders', 2, '20261230T234307Z-6ouzd7ba', '2026-12-30 23:43:08.003019', 0.124554077, 'done', NULL, 1, 0, 0, 0, 5, 0, 0, 0, 0, 1, 1, 530, 530, 0),
  ('orders', 3, '20261230T234308Z-2kpxwu5b', '2026-12-30 23:43:08.144975', 0.090205566, 'done', NULL, 1, 1, 0, 0, 5, 0, 0, 0, 5, 0, 0, 1096, 1096, 0),
  ('orders', 4, '20261230T234308Z-k6o2e2nh', '2026-12-30 23:43:08.248934', 0.131172773, 'done', NULL, 2, 1, 0, 0, 12, 0, 0, 6, 4, 0, 1, 1253, 1783, 0),
  ('orders', 5, '20261230T234308Z-i6juely6', '2026-12-30 23:43:08.374894', 0.102117336, 'done', NULL, 2, 3, 0, 0, 20, 1, 0, 1, 12, 0, 1, 2454, 4237, 1),
  ('orders', 6, '20261230T234308Z-sklwiqdl', '2026-12-30 23:43:08.490977', 0.084272484, 'held', NULL, 1, 5, 1, 0, 6, 0, 0, 0, 3, 2, 0, 604, 4841, 0),
  ('people', 1, '20300101T000000Z-6i5el7fm', '2030-01-01 00:00:00.000001', 0.171657457, 'done', NULL, 1, 0, 0, 0, 5, 1, 0, 0, 4, 0, 0, 76, 76, 0),
  ('people', 2, '20300102T000000Z-ua35btck', '2030-01-02 00:00:00.000001', 0.086672849, 'done', NULL, 2, 0, 0, 0, 4, 0, 0, 0, 1, 3, 0, 72, 72, 0),
  ('people', 3, '20300103T000000Z-4d6gf7ki', '2030-01-03 00:00:00.000001', 0.084039928, 'done', NULL, 2, 1, 0, 0, 3, 0, 0, 0, 0, 2, 1, 184, 207, 0),
  ('people', 4, '20300104T000000Z-ogs46hen', '2030-01-04 00:00:00.000001', 0.095626168, 'withdrew', NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0),
  ('people', 5, '20300105T000000Z-kjvsugeg', '2030-01-05 00:00:00.000001', 0.069578524, 'done', NULL, 2, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 184, 184, 0),
  ('people', 6, '20300106T000000Z-adidztk5', '2030-01-06 00:00:00.000001', 0.172857925, 'erased', NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0),
  ('prices', 1, '20300101T000000Z-zotaeq6k', '2030-01-01 00:00:00.000001', 0.115711827, 'done', NULL, 1, 0, 0, 0, 3, 0, 0, 0, 3, 0, 0, 17, 17, 0),
  ('prices', 2, '20300102T000000Z-qtwiza5r', '2030-01-02 00:00:00.000001', 0.137296643, 'done', NULL, 1, 0, 0, 0, 3, 0, 0, 0, 0, 1, 0, 17, 17, 0),
  ('prices', 3, '20300103T000000Z-avjg6rio', '2030-01-03 00:00:00.000001', 0.106469186, 'done', NULL, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 13, 13, 0),
  ('stock', 2, '20300102T000000Z-xa747e2j', '2030-01-02 00:00:00.000001', 0.075438599, 'done', NULL, 1, 1, 0, 0, 3, 0, 0, 0, 1, 2, 0, 17, 26, 0);

INSERT INTO tidemark_withdrawn_keys (datasource_id, entry, key_number, row_key) VALUES
  ('orders', 3, 1, '5'),
  ('people', 6, 1, '2'),
  ('people', 7, 1, '5'),
  ('prices', 5, 1, '3');

INSERT INTO rates (id, v) VALUES
  (1, 'a'),
  (3, 'a'),
  (4, 'a'),
  (5, 'b');

INSERT INTO tidemark_control (datasource_id, last_watermark, last_max_id, updated_at, run_id, format_version, settings, last_content_at, rows_late, worst_lateness) VALUES
  ('rates', NULL, NULL, '2030-01-02 00:00:00.000001', '20300102T000000Z-nchbmy54', 2, '{"table":"rates","default_schema":"public","owned":true,"files":"rates/*.csv","folder":"aeaefa9cdca65c0d","key":["id"],"columns":["id","v"],"types":{"id":{"type":"int"},"v":{"type":"string"}},"snapshot":true,"fingerprint":"5ec22f740e7d36b9","settled":"59a8f2ef78081c823b06512977a9197c"}', '2030-01-02 00:00:00.000001', 0, 0);

INSERT INTO tidemark_files (datasource_id, version, path, state, file_rank, size, stamp, sha256, fingerprint, window_floor, rows_accepted, rows_rejected, rows_skipped, note, run_id, recorded_at, first_version, first_run_id, first_recorded_at) VALUES
  ('rates', 2, 'rates/1.csv', 'superseded', 4294967296, 21, '15-18f63eeade656871-18f63eeade656871-98c9c3', 'd765e12480e020d993addcf5a8789653382a872efe5bacac9ad5045c7192319d', '5ec22f740e7d36b9', NULL, 4, 0, 0, '{"read_as":1}', '20300101T000000Z-zqvvwlfq', '2030-01-01 00:00:00.000001', 1, '20300101T000000Z-zqvvwlfq', '2030-01-01 00:00:00.000001'),
  ('rates', 1, 'rates/2.csv', 'applied', 8589934592, 21, '15-18f63eeae64b7e5a-18f63eeae64b7e5a-98c9c3', '38c3ebdc09deeb83b877eea56a6af2b85db840a1a320f2f6626b161aa122832d', '5ec22f740e7d36b9', NULL, 4, 0, 0, '{"storage":{"digest":"ppU9toz02fscFKWJsuUKRSvWiT73XtLrKjK4XgGPgrYEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACqPOfM3RR94+A0v1PSR/wm","mapped":true,"rank_lag":4294967296},"segments":[{"id":1,"rows":4},{"id":2,"rows":1}],"read_as":2}', '20300102T000000Z-nchbmy54', '2030-01-02 00:00:00.000001', 2, '20300102T000000Z-nchbmy54', '2030-01-02 00:00:00.000001');

INSERT INTO tidemark_fingerprints (datasource_id, version, page, added, removed) VALUES
  ('rates', 1, 1, 'BNwV6p+qzAbEMIvKbgJHTwhg5GMU6UF6xy0C5e80r+ZcOX52dUrbAlXnDpH0+72I+w0IQg==', NULL),
  ('rates', 2, 1, 'DLO6L+1NUemLDw9KaA==', NULL),
  ('rates', 2, 2, NULL, 'Bg==');

INSERT INTO tidemark_history_rates (id, v, _tm_rank, _tm_version, _tm_line, _tm_deleted, _tm_rescued) VALUES
  (1, 'a', 4294967296, 1, 2, '0', NULL),
  (3, 'a', 4294967296, 1, 4, '0', NULL),
  (4, 'a', 4294967296, 1, 5, '0', NULL),
  (5, 'b', 4294967296, 1, 6, '0', NULL);

INSERT INTO tidemark_lines (datasource_id, version, runs) VALUES
  ('rates', 1, 'BAIIAAIBAAQA');

INSERT INTO tidemark_past_files (datasource_id, entry, version, path, state, size, sha256, rows_accepted, rows_rejected, rows_skipped, run_id, recorded_at, ended_run_id, ended_at, successor) VALUES
  ('rates', 3, 1, 'rates/1.csv', 'superseded', 21, 'd765e12480e020d993addcf5a8789653382a872efe5bacac9ad5045c7192319d', 4, 0, 0, '20300101T000000Z-zqvvwlfq', '2030-01-01 00:00:00.000001', '20300102T000000Z-nchbmy54', '2030-01-02 00:00:00.000001', 'rates/2.csv');

INSERT INTO tidemark_runs (datasource_id, run_number, run_id, started_at, seconds, outcome, error, files_read, files_unchanged, files_held, files_skipped, rows_read, rows_rejected, rows_skipped, rows_late, rows_inserted, rows_updated, rows_deleted, bytes_read, bytes_total, rows_merged) VALUES
  ('rates', 1, '20300101T000000Z-zqvvwlfq', '2030-01-01 00:00:00.000001', 0.121562455, 'done', NULL, 1, 0, 0, 0, 4, 0, 0, 0, 4, 0, 0, 21, 21, 0),
  ('rates', 2, '20300102T000000Z-nchbmy54', '2030-01-02 00:00:00.000001', 0.08662857, 'done', NULL, 1, 0, 0, 0, 4, 0, 0, 0, 1, 0, 1, 21, 21, 0);

INSERT INTO tidemark_withdrawn_keys (datasource_id, entry, key_number, row_key) VALUES
  ('rates', 3, 1, '2');
