BEGIN TRANSACTION;
CREATE TABLE analyses (show TEXT PRIMARY KEY, result TEXT NOT NULL);
INSERT INTO "analyses" VALUES('wed','{
 "format": "bnspkid",
 "version": 1,
 "uri": "wed",
 "turns": [
  {"start": 0.0, "end": 8.0, "speaker": "speaker#1"},
  {"start": 8.0, "end": 16.0, "speaker": "speaker#2"},
  {"start": 16.0, "end": 24.0, "speaker": "speaker#3"},
  {"start": 24.0, "end": 32.0, "speaker": "speaker#4"}
 ],
 "words": [
  {"start": 0.5, "end": 0.9, "text": "a", "speaker": "speaker#1"},
  {"start": 1.0, "end": 1.4, "text": "fine", "speaker": "speaker#1"},
  {"start": 1.5, "end": 1.9, "text": "morning", "speaker": "speaker#1"},
  {"start": 8.5, "end": 8.9, "text": "hello", "speaker": "speaker#2"},
  {"start": 16.5, "end": 16.9, "text": "hello", "speaker": "speaker#3"},
  {"start": 24.5, "end": 24.9, "text": "hello", "speaker": "speaker#4"}
 ],
 "speakers": [],
 "evidence": [],
 "language": "en",
 "duration": 32.0,
 "audio": "RADIO/wed.flac",
 "notes": [],
 "provenance": {
  "bnspkid": "0.1.0",
  "config": "default",
  "voice_model": null,
  "diarizer": {"use": "toys.Diarizer"},
  "sources": [{"use": "toys.SelfIntroductions"}],
  "fusion": {"rule": "dempster", "discounts": {}, "min_confidence": 0.5, "min_alone": {"words": 0.6}, "full_claim_seconds": 0.0, "merge_on": ["voice", "captions"], "merge_confidence": 0.5}
 }
}
');
INSERT INTO "analyses" VALUES('tue','{
 "format": "bnspkid",
 "version": 1,
 "uri": "tue",
 "turns": [
  {"start": 0.0, "end": 8.0, "speaker": "speaker#1"},
  {"start": 8.0, "end": 16.0, "speaker": "speaker#2"},
  {"start": 16.0, "end": 24.0, "speaker": "speaker#3"}
 ],
 "words": [
  {"start": 0.5, "end": 0.9, "text": "hello", "speaker": "speaker#1"},
  {"start": 8.5, "end": 8.9, "text": "hello", "speaker": "speaker#2"},
  {"start": 16.5, "end": 16.9, "text": "I''m", "speaker": "speaker#3"},
  {"start": 17.0, "end": 17.4, "text": "Ed", "speaker": "speaker#3"},
  {"start": 17.5, "end": 17.9, "text": "Fox", "speaker": "speaker#3"}
 ],
 "speakers": [],
 "evidence": [
  {"speaker": "speaker#3", "name": "Ed Fox", "mass": 0.95, "source": "words", "time": 16.5, "quote": "I''m Ed Fox", "against": false, "show": null}
 ],
 "language": "en",
 "duration": 24.0,
 "audio": "RADIO/tue.flac",
 "notes": [],
 "provenance": {
  "bnspkid": "0.1.0",
  "config": "default",
  "voice_model": null,
  "diarizer": {"use": "toys.Diarizer"},
  "sources": [{"use": "toys.SelfIntroductions"}],
  "fusion": {"rule": "dempster", "discounts": {}, "min_confidence": 0.5, "min_alone": {"words": 0.6}, "full_claim_seconds": 0.0, "merge_on": ["voice", "captions"], "merge_confidence": 0.5}
 }
}
');
INSERT INTO "analyses" VALUES('mon','{
 "format": "bnspkid",
 "version": 1,
 "uri": "mon",
 "turns": [
  {"start": 0.0, "end": 8.0, "speaker": "speaker#1"},
  {"start": 8.0, "end": 16.0, "speaker": "speaker#2"},
  {"start": 16.0, "end": 24.0, "speaker": "speaker#3"}
 ],
 "words": [
  {"start": 0.5, "end": 0.9, "text": "I''m", "speaker": "speaker#1"},
  {"start": 1.0, "end": 1.4, "text": "Ann", "speaker": "speaker#1"},
  {"start": 1.5, "end": 1.9, "text": "Lee", "speaker": "speaker#1"},
  {"start": 8.5, "end": 8.9, "text": "hello", "speaker": "speaker#2"},
  {"start": 16.5, "end": 16.9, "text": "I''m", "speaker": "speaker#3"},
  {"start": 17.0, "end": 17.4, "text": "[removed]", "speaker": "speaker#3"},
  {"start": 17.5, "end": 17.9, "text": "[removed]", "speaker": "speaker#3"}
 ],
 "speakers": [],
 "evidence": [
  {"speaker": "speaker#1", "name": "Ann Lee", "mass": 0.95, "source": "words", "time": 0.5, "quote": "I''m Ann Lee", "against": false, "show": null}
 ],
 "language": "en",
 "duration": 24.0,
 "audio": "RADIO/mon.flac",
 "notes": [],
 "provenance": {
  "bnspkid": "0.1.0",
  "config": "default",
  "voice_model": null,
  "diarizer": {"use": "toys.Diarizer"},
  "sources": [{"use": "toys.SelfIntroductions"}],
  "fusion": {"rule": "dempster", "discounts": {}, "min_confidence": 0.5, "min_alone": {"words": 0.6}, "full_claim_seconds": 0.0, "merge_on": ["voice", "captions"], "merge_confidence": 0.5}
 }
}
');
CREATE TABLE removed (name_digest TEXT PRIMARY KEY);
INSERT INTO "removed" VALUES('982838c4c03cc3950a6e3f71b2795586db09bd85f5107328dd4290c778cbacbb');
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"voice_model": {"use": "toys.embed"}, "diarizer": "toys.Diarizer", "gender": null, "scorer": "cosine", "voice_belief": "posterior", "recognizer": null, "sources": ["toys.SelfIntroductions"], "fusion": {"rule": "dempster", "min_confidence": 0.5, "min_alone": {"words": 0.6}, "merge_on": ["voice", "captions"]}, "calibrations": null, "training": {}}');
INSERT INTO "settings" VALUES('transcripts','"RADIO"');
INSERT INTO "settings" VALUES('voices','null');
INSERT INTO "settings" VALUES('names','null');
INSERT INTO "settings" VALUES('language','null');
INSERT INTO "settings" VALUES('text','true');
INSERT INTO "settings" VALUES('voice_identity','"67c4c0d66401910e"');
INSERT INTO "settings" VALUES('ids_issued','7');
CREATE TABLE shows (
    name TEXT PRIMARY KEY,
    audio TEXT NOT NULL,
    duration REAL NOT NULL,
    audio_state TEXT NOT NULL, -- size and time: while they hold, the file is not opened again
    audio_digest TEXT NOT NULL,
    transcript_digest TEXT,
    given_digest TEXT NOT NULL, -- of the gallery, name list and language that it was read with
    published TEXT -- the digest of what its files were last written from
);
INSERT INTO "shows" VALUES('wed','RADIO/wed.flac',32.0,'710385 1799083832061214720','0fafdc29906dd81ff195263f1e0a94456883b6cc80861d78dd6683b8d704cba6','f32ddc72484eb63d8137a4067f63d3f72e06d944ed3792f065cff041b9ae19a3','5ea7381c9698b3a8fdfb11aabdd07ab900369af42cd603298adaa996964d3ff5','5b5a781c2cf1c5b585f8f9dcd30cde7c336fd9641cf58e832dd535447cfb6a3c');
INSERT INTO "shows" VALUES('mon','RADIO/mon.flac',24.0,'535735 1799083831973214716','92e17a69565ba7e2942ca05d323f1d7e035c5a224c23c571b98573f6a3bd5c67','affe4ce38a4477ac6d45cc0435cd3a7827f07521cff3cd1354644899209b0794','5ea7381c9698b3a8fdfb11aabdd07ab900369af42cd603298adaa996964d3ff5','6fea91b830ce17f013c019d51d553f5ebeab51c621b68f0bd24654190e8d2ae9');
INSERT INTO "shows" VALUES('tue','RADIO/tue.flac',24.0,'535675 1799083832013214717','a5645e502b91d37ec66ff59c878b24b77dd0bbf04256c3be202b8bf162ba3d46','37511f0aa44b78cf4fe16b28d45c69d963fe75d7e4f37d7c441127cddd00b880','5ea7381c9698b3a8fdfb11aabdd07ab900369af42cd603298adaa996964d3ff5','419aba816873282e3da0d891312d9aa167bb93a1798d9584ce7c872cae2c4a13');
CREATE TABLE speakers (
    show TEXT NOT NULL,
    speaker TEXT NOT NULL, -- the label within the show
    seconds REAL NOT NULL,
    person INTEGER, -- the N of speaker#N, shared by one voice in all shows
    label TEXT, -- the name, or speaker#N
    label_key TEXT,
    confidence REAL,
    given TEXT, -- a user's name for them; empty to stay unnamed
    claim TEXT, -- the name that the show gives alone, as JSON evidence
    PRIMARY KEY (show, speaker)
);
INSERT INTO "speakers" VALUES('wed','speaker#1',8.0,5,'speaker#5','speaker#5',NULL,NULL,NULL);
INSERT INTO "speakers" VALUES('wed','speaker#2',8.0,1,'Anne Leigh','anne leigh',1.0,'Anne Leigh',NULL);
INSERT INTO "speakers" VALUES('wed','speaker#3',8.0,2,'Bob Ray','bob ray',1.0,'Bob Ray',NULL);
INSERT INTO "speakers" VALUES('wed','speaker#4',8.0,7,'speaker#7','speaker#7',NULL,'',NULL);
INSERT INTO "speakers" VALUES('tue','speaker#1',8.0,2,'Bob Ray','bob ray',1.0,'Bob Ray',NULL);
INSERT INTO "speakers" VALUES('tue','speaker#2',8.0,1,'Anne Leigh','anne leigh',1.0,'Anne Leigh',NULL);
INSERT INTO "speakers" VALUES('tue','speaker#3',8.0,4,'speaker#4','speaker#4',NULL,'','{"speaker": "Ed Fox", "name": "Ed Fox", "mass": 0.95, "source": "words", "time": 16.5, "quote": "words: I''m Ed Fox", "against": false, "show": null}');
INSERT INTO "speakers" VALUES('mon','speaker#1',8.0,1,'Anne Leigh','anne leigh',1.0,'Anne Leigh','{"speaker": "Ann Lee", "name": "Ann Lee", "mass": 0.95, "source": "words", "time": 0.5, "quote": "words: I''m Ann Lee", "against": false, "show": null}');
INSERT INTO "speakers" VALUES('mon','speaker#2',8.0,2,'Bob Ray','bob ray',1.0,'Bob Ray',NULL);
INSERT INTO "speakers" VALUES('mon','speaker#3',8.0,6,'speaker#6','speaker#6',NULL,'',NULL);
CREATE TABLE turns (show TEXT NOT NULL, speaker TEXT NOT NULL, start REAL NOT NULL, "end" REAL NOT NULL);
INSERT INTO "turns" VALUES('wed','speaker#1',0.0,8.0);
INSERT INTO "turns" VALUES('wed','speaker#2',8.0,16.0);
INSERT INTO "turns" VALUES('wed','speaker#3',16.0,24.0);
INSERT INTO "turns" VALUES('wed','speaker#4',24.0,32.0);
INSERT INTO "turns" VALUES('tue','speaker#1',0.0,8.0);
INSERT INTO "turns" VALUES('tue','speaker#2',8.0,16.0);
INSERT INTO "turns" VALUES('tue','speaker#3',16.0,24.0);
INSERT INTO "turns" VALUES('mon','speaker#1',0.0,8.0);
INSERT INTO "turns" VALUES('mon','speaker#2',8.0,16.0);
INSERT INTO "turns" VALUES('mon','speaker#3',16.0,24.0);
CREATE TABLE voices (
    show TEXT NOT NULL,
    speaker TEXT NOT NULL,
    vector BLOB NOT NULL, -- little-endian float32
    slope REAL NOT NULL,
    "offset" REAL NOT NULL,
    PRIMARY KEY (show, speaker)
);
INSERT INTO "voices" VALUES('wed','speaker#1',X'FED6993A37DE193B3EDB133B9D34133B18A60B3BAAD70E3B3A1E323B55FC7F3F179BF03A6EA7173BE9B8F93A42012E3B5BF7303B05E70D3B7D36CF3A08A1E63A989E203B92C9133B59C3B53A4168CC3A9ADBA73AF78D8F3A900F943A5F889F3A61F4AB3A04EC733A753F963A23E4973A2C559B3A8266B03AC7F6883AB8E5983AC5B9843AA87E643A330F9C3AACBF843A4274833AD89F8E3AB22AA03AF76F993A',9.09854076401164668652e+00,-2.3315507844565037665e+00);
INSERT INTO "voices" VALUES('wed','speaker#2',X'BC4BAB3A1FFB7F3F82291F3B8E61383BA7E11B3B8866363B5561183B63B53A3B4EED383B2E5B603B145E313B3F4C0F3B62BE1C3BAE83723BA2F0413BB472233B4773033B6B400D3B3E59D63A5DE3CD3AB41A9A3A770F9F3A68C79F3AA56B6E3A6F9B873A8E3C7D3ACAB4923A349EB03ACFF2DB3AA2748D3ADA469E3AFD70703AAAF7893A07E29C3A5B3A803AAE9E763A7782933A45B7833AA1D2C03AD9068D3A',9.09854076401164668652e+00,-2.3315507844565037665e+00);
INSERT INTO "voices" VALUES('wed','speaker#3',X'EB8D7E3A590F1E3B0D48043B6BFC7F3F65632D3BA40BF93A03F30E3B2470233B50490E3BBFCC0F3BA8F3EC3AD17B243BAFEB193B6305273BEE37F93A831D083B5567063B4BA3E93A9A3AA43AAB17AD3A5F8A963AC999B43A8AF8653A9C5B8C3A6185903A3A64A73A9FAE7E3AC3B8B73A3ED3853ADF0FA43A31C8B43AC35F6C3AEF70833AF2126F3A68748C3A7ED88B3A48B7A33ACAF2A23AF8A8C83A9A289B3A',9.09854076401164668652e+00,-2.3315507844565037665e+00);
INSERT INTO "voices" VALUES('mon','speaker#1',X'89AAC13A6BFB7F3F2C54183B88B6643B83EF313BE7EB143B147E393BF0573B3B4A8E093B4F00333B1196273BB65C1C3B9C45143B39EE293B7575233B049E113BCE391E3B658B273B6EDFE23A183AE43A50548B3AB0B4863A702C883AE5FF883AA8A2A43A8A5F993A9985983ACEA4643A863F923A0CBD5D3A75578E3A3632C83A3F07A93A9A168E3A6E2FA73AD191823A2A51AA3A7D7A8D3A03D18D3A84309B3A',9.09854076401164668652e+00,-2.3315507844565037665e+00);
INSERT INTO "voices" VALUES('mon','speaker#2',X'5F6E7D3AAF40043BD8C3073BE7FC7F3F6678003BE5CCEA3A1927E23A673A0D3B99A5143B8CA0FF3A121E033B0739E63A65040B3B8D92203BBCCD0B3B7015FE3A79D3053B27C9C43A52F2C33A2150AF3A62B3A23A1302A63A0DDD993A2BACAA3AA9B7843A3099893A6704803A0719953A93558E3A5A6EA33A4E8A863A736F903AAAD0703A58BE7E3AE6F68F3A65F8963A1173823A4FAAA83A8C0AA33A667D8D3A',9.09854076401164668652e+00,-2.3315507844565037665e+00);
INSERT INTO "voices" VALUES('tue','speaker#1',X'4D42983A44DB043B8481143BAFFC7F3F94BDFA3A0A6E023B3B670C3BC07FDC3A286B2B3B2FA6E33A8AA61E3BF865D93AE6D2053B4AC8ED3ABE1F423BE0F0093B10630D3B89DE013B2562DE3A8415BA3A8AB6823A6EAE8E3ADEBE843AA0AF673A4EF2993AF75D923AA37C963A9FE68D3A7368733A5B77833A9D508F3AAA4E8E3A7EAA953A486A903AFB357F3A2AF7AA3AF86B7E3AFB6B823A9FEC973A4FA18B3A',9.09854076401164668652e+00,-2.3315507844565037665e+00);
INSERT INTO "voices" VALUES('tue','speaker#2',X'E7CFA13A5DFB7F3F7296123BC965133B44F1143BAC1A1A3BAF30323B7F65413BC072373B61B2523BC410183BD275133BC79E1E3B29BD543B7322393BD78A2C3B665E193BD079083B7960F13A53A0E63AA952883AB0D7833A249AA23AC871943A09AD933AC5DA863A0E019F3A39C4863AD11BA63A3848AD3A4AA0823A52DD903A8B248B3A21FF953A4D2B8B3AE577A93A92A2A73A9FB66F3A8D5FCE3A7E92993A',9.09854076401164668652e+00,-2.3315507844565037665e+00);
INSERT INTO "voices" VALUES('tue','speaker#3',X'DA3A923A8577033B97260E3BB16C273BCC5A043BE8D3133B53F4143BBC23FA3AF299273B6BFC7F3F6FB7303B5145053B33C42F3BBAA8243B92CB0F3B9554F03A61F9EC3A15C1B43A39FBCE3A589BD73A4492A13A17718B3AAD11933A9DEFA53A24C65D3AA66B8F3AE625943AE7D88E3A9E7CA23A213E773A6488893A10B2A53A71E1903A319A8B3A9361823A817B933A09466A3A08EEB83A6D059D3AA5B2813A',9.09854076401164668652e+00,-2.3315507844565037665e+00);
CREATE INDEX shows_by_transcript ON shows (transcript_digest);
CREATE INDEX speakers_by_label ON speakers (label_key);
CREATE INDEX speakers_by_person ON speakers (person);
CREATE INDEX turns_by_speaker ON turns (show, speaker);
COMMIT;
PRAGMA user_version = 1;
