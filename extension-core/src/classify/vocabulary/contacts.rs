//! People and places.

use super::Phrases;
use crate::classify::concept::Concept::*;

#[rustfmt::skip]
pub const PHRASES: &[Phrases] = &[
    (Email, "\
        *email*, mail, @, *email address*, e mail addr, mail address, e mail adres*, \
        mailadres*, adresse e mail, adresse mail, adresse électronique, adresse de messagerie, \
        adresse courriel, courriel, correo, dirección de correo, dirección de email, \
        endereço de e mail, indirizzo e mail, posta elettronica, e post*, adres e mail, \
        e posta adresi, sähköposti*, почт*, адрес электронной почты, e mail адрес, пошта, \
        البريد الإلكتروني, ایمیل, אימייל, อีเมล, 邮箱, 邮箱地址, 邮件, 邮件地址, 郵件, 信箱, \
        メール, メールアドレス, 이메일, 이메일 주소, eposta, e pošta, el paštas, мейл, емейл, \
        имейл, mél, ईमेल, emailaddr*, eml, e mailadres*, e mailová adresa, emailová adresa, \
        e mail cím, adresa de e mail, adresă de email, adresa e mail, e mail osoite, \
        e postadress*, e postadresse, mailadresse, mejl*, dirección de e mail, \
        dirección electrónica, direccion de correo electronico, endereço eletrónico, \
        endereço eletrônico, indirizzo di posta, correu, alamat email, alamat e mel, surel, \
        địa chỉ email, thư điện tử, el pašt*, el pašto adresas, e pasts, e pasta adrese, \
        e pošt*, адрес e mail, адрес почты, адрес эл почты, электронный адрес, эл адрес, \
        електронна адреса, адреса електронної пошти, пошти, е пошта, е маил, е мейл, мыло, \
        ηλεκτρονικό ταχυδρομείο, διεύθυνση email, عنوان البريد الإلكتروني, بريد إلكتروني, \
        بريدك الإلكتروني, پست الکترونیک*, דוא ל, דואר אלקטרוני, כתובת אימייל, כתובת דוא ל, \
        מייל, ইমেইল, 電郵, 電郵地址, 郵件地址, 메일, 전자우편, 電子郵件地址, 电子邮件地址, \
        replyto, *mail"),
    (Phone, "\
        *phone*, tel, mobil*, cell, *telefon*, telefoon*, handy*, portable, móvil, celular, \
        cellulare, puhelin*, điện thoại, телефон*, мобильн*, τηλέφωνο, هاتف, الهاتف, טלפון, \
        手机, 手機, 电话, 電話, 携帯, 전화, 휴대폰, gsm, telephone, téléphone, tél, tlf, тел, \
        telp, ponsel, telnr, telno, telnum*, phn, mob, mobno, contact number, contact no, \
        daytime number, whatsapp, rufnummer, festnetz, mobiel*, telemóvel, telemovel, fone, \
        fono, ddd, komórk*, matkapuhelin*, tālrunis, cep telefonu, cep no, telepon, nomor hp, \
        no hp, sđt, моб, сотовый, κινητό, الجوال, جوال, موبايل, موبایل, تلفن, נייד, โทรศัพท์, \
        เบอร์โทร, फ़ोन, फोन, मोबाइल, 联系方式, 연락처, 핸드폰, 휴대전화"),
    (GivenName, "\
        *firstname*, *fname, given name*, forename*, vorname, prénom, primer nombre, \
        primeiro nome, voornaam, förnamn, fornavn, etunimi, imię, keresztnév, prenume, \
        nama depan, الاسم الأول, שם פרטי, 名字, メイ, first, given, firstn, christian name, \
        john, jane, vname, nombres, nombre de pila, nome próprio, křestní jméno, krstné meno, \
        imie, eesnimi, vārds, utónév, imya, ชื่อจริง, पहला नाम, الاسم الشخصي, mei, \
        vor und nachname, voor en achternaam, fn"),
    (MiddleName, "\
        middle*, mname, mi, initial, segundo nombre, tussenvoegsel, отчество, second prénom, \
        zweiter vorname, nome do meio, drugie imię, по батькові, otchestvo, patronymic, \
        ミドルネーム"),
    (FamilyName, "\
        *lastname*, *lname, last, *surname*, family name, nachname, familienname, \
        nom de famille, apellido*, sobrenome, apelido, cognome, achternaam, efternamn, \
        efternavn, etternavn, sukunimi, nazwisko, příjmení, vezetéknév, soyad*, nama belakang, \
        фамилия, прізвище, اسم العائلة, שם משפחה, 姓, セイ, lastn, doe, smith, nname, zuname, \
        cognom*, familienaam, priezvisko, prijmeni, nume de familie, családnév, prezime, \
        priimek, pavardė, uzvārds, perekonnanimi, familiya, familia, презиме, họ, επώνυμο, \
        επίθετο, الاسم الأخير, اللقب, نام خانوادگی, นามสกุล, उपनाम, अंतिम नाम, 姓氏, 苗字, \
        soyisim*, vor und nachname, voor en achternaam, ln"),
    (FullName, "\
        *fullname*, real name, your name, contact name, nom complet, nombre completo, \
        nome completo, họ và tên, фио, ваше имя, 姓名, 氏名, お名前, 성명, fio, yourname, \
        contact person, recipient name, customer name, sender name, ansprechpartner*, \
        kontaktperson*, contactpersoon, persona de contacto, контактное лицо, получатель, \
        vollständiger name, volledige naam, nominativo, ad soyad*, adsoyad, adı soyadı, \
        adınız soyadınız, isim soyisim, nama lengkap, họ tên, teljes név, nume complet, \
        celé jméno, піб, ф и о, представьтесь, как вас зовут, ονοματεπώνυμο, الاسم الكامل, \
        نام و نام خانوادگی, שם מלא, ชื่อ นามสกุล, पूरा नाम, 收件人, 收货人, 联系人, 聯絡人, 받는 분, 수령인, 성함, \
        작성자"),
    (Name, "\
        name, author, nom, nombre, nome, naam, namn, navn, nimi, jméno, név, nume, ad, adınız, \
        isim, nama, имя, ім'я, όνομα, الاسم, نام, שם, 名前, 이름, 名, meno, ime, vardas, neved, \
        neve, име, اسم, اسمك, ชื่อ, नाम, 称呼, tên"),
    (Organization, "\
        *company*, organi*, org, business, employer, institution, firma, firmen*, unternehmen, \
        société, entreprise, empresa, azienda, bedrijf*, företag, şirket, компани*, \
        организаци*, 公司, 会社, 회사, firm, firmy, firme, ragione sociale, razón social, \
        raison sociale, cég*, perusahaan, công ty, 企業, compname, coname, corporation, \
        agency name, school, university, affiliation, etablissement, compañía, compagnie, \
        società, societa, companhia, organisme, společnost*, spoločnos*, yritys*, virksomhed*, \
        bedrift*, companie, podjetje, tvrtka, įmonė*, kurum, компанія, фирм*, εταιρεία, \
        επωνυμία, الشركة, شرکت, חברה, บริษัท, कंपनी, 单位, 法人, 貴社, 御社, 団体, \
        unternehmen*, företag*, firma*, компан*, החברה, firmanavn, szervezet*"),
    (Address, "\
        *address*, addr*, adress*, adres, dirección, domicilio, endereço, indirizzo, osoite, \
        địa chỉ, адрес*, العنوان, כתובת, 地址, 住所, 주소, postal address, adresse postale, \
        dirección postal, indirizzo postale, postadres*, mailing address, anschrift, *adresse, \
        *adres, *adress, morada, adreça, adresa, adresă, cím, lakcím, naslov, aadress, alamat, \
        direccion, διεύθυνση, آدرس, نشانی, ที่อยู่, पता, *osoite, почтовый адрес, add1, add2"),
    (Street, "\
        *street*, *straße*, *strasse*, rue, calle, rua, logradouro, straat*, gatuadress, ulica, \
        ulice, улица, 番地, 街道, main st, voie, via e numero, strada, stradă, utca, gata, \
        gade, vej, vejnavn, katu*, sokak, cadde, jalan, đường, вулиця, οδός, الشارع, רחוב, ถนน, \
        町名, 丁目, 도로명, avenida, gatvė, iela, ulitsa"),
    (Line, "line, zeile, ligne, línea"),
    (Unit, "\
        apt, apartment, suite, unit, floor, flat, building, adresszusatz, complément*, \
        complemento, appartement, piso, квартира, 建物, 상세주소, additional address, \
        address additional, address extra, address continued, extended address, \
        address supplement, bâtiment, étage, wohnung, departamento, depto, apartamento, apto, \
        puerta, interno, scala, mieszkani*, lokal, daire, lägenhet, кв, マンション, 部屋番号, \
        방번호, addr detail, add2, toevoeging"),
    (HouseNumber, "\
        house number, house no, housenr, street number, street no, building number, hausnummer, \
        hausnr, haus nr, huisnummer, huisnr, husnummer, husnr, numéro de rue, numéro de voie, \
        numero civico, civico, numer domu, nr domu, číslo popisné, házszám, número exterior, \
        номер дома, дом, a č p, número da rua"),
    (First, "1, one, add1"),
    (Second, "2, two, add2, 2nd"),
    (City, "\
        city*, *billingcity, *addresscity, town, suburb, locality, ort, stadt, wohnort, ville, \
        commune, ciudad, localidad, población, municipio, cidade, città, comune, plaats, \
        woonplaats, stad, miasto, miejscowość, město, város, şehir, kota, город, місто, \
        المدينة, עיר, 城市, 市区町村, 도시, oraș, localitate, localité, miestas, град, \
        thành phố, plaatsnaam, postort, населенный пункт, cty, postal town, postal city, \
        municipality, village, ortschaft, gemeinde, gemeente, localidade, località, poblacion, \
        ciutat, obec, mesto, település, helység, bynavn, poststed, sted, kaupunki, \
        postitoimipaikka, paikkakunta, linn, pilsēta, grad, mjesto, ilçe, gorod, \
        населений пункт, место жительства, πόλη, شهر, ישוב, เมือง, อำเภอ, शहर, 市, 시군구, 縣市"),
    (Region, "\
        state, states, *province*, region*, county, territory, prefecture, bundesland, kanton, \
        provincia, estado, uf, województwo, область, регион, 省, 都道府県, județ, département, \
        megye, штат, prov, administrative area, admin area, zone id, région, região, regione, \
        comunidad autónoma, canton, provincie, distrito, fylke, maakunta, provinsi, tỉnh, \
        eyalet, oblast, край, νομός, περιφέρεια, المحافظة, المنطقة, استان, จังหวัด, राज्य, \
        省份, 州, 시도"),
    (PostalCode, "\
        zip*, *zipcode*, *postal*, *postcode*, postal code, plz, postleitzahl, code postal, \
        código postal, cp, cep, cap, postnummer, postinumero, kod pocztowy, psč, irányítószám, \
        posta kodu, kode pos, индекс, الرمز البريدي, מיקוד, 邮编, 邮政编码, 郵遞區號, 郵便番号, \
        우편번호, почтовый индекс, почтовый код, поштовий індекс, mã bưu chính, postinumber, \
        postnr, postleit*, ταχυδρομικός κώδικας, pcode, post code, codigo postal, codpostal, \
        cod poștal, codi postal, codice postale, npa, eircode, poštanski broj, poštna številka, \
        pašto kodas, pasta indekss, sihtnumber, kodepos, poskod, пощенски код, індекс, τκ, \
        کد پستی, รหัสไปรษณีย์, पिन कोड, 郵政編碼, 邮递区号, irsz, zipcd, mã bưu điện"),
    (Country, "\
        *country*, countries, land, pays, país, paese, nazione, kraj, země, ország, ülke, \
        negara, страна, країна, الدولة, 国家, 國家, 国, 국가, țara, štát, krajina, država, \
        χώρα, quốc gia, valsts, nation, ctry, cntry, stát, maa, riik, šalis, държава, држава, \
        البلد, کشور, מדינה, ארץ, ประเทศ, देश"),
    (CountryName, "\
        united states*, united kingdom, afghanistan, albania, algeria, australia, austria, \
        canada, deutschland, france, germany, россия, afganist*, afeganistão, albanie, \
        albanien, algérie, afrique du sud, áfrica do sul, ägypten, alemania, alemanha, \
        allemagne, andorra, argentina, aland islands, belgique, belgië, belgium, brasil, \
        brazil, españa, italia, nederland, österreich, schweiz, suisse, polska, portugal, \
        méxico, sverige, danmark, norge, suomi, türkiye, india, česká republika, slovensko, \
        magyarország, românia, україна, украина, беларусь, австралия, афганистан, 中国, 日本, \
        대한민국, アフガニスタン, 阿富汗"),
    (RegionName, "\
        alabama, alaska, alberta, arizona, ak, new south wales, 北海道, \
        australian capital territory, british columbia, armed forces, andhra pradesh, andaman, \
        aberdeenshire, bedfordshire, baden württemberg, burgenland, aargau, aisne, álava, \
        albacete, agrigento, acre, alagoas, aguascalientes, dolnośląskie, drenthe, adana, \
        адыгея, 北京, 青森県, 서울"),
    (Section, "\
        home*, contact*, customer*, your, txt*, inp, input*, field*, question is required, \
        don't have an account, not have an account, cust*, my*, your*, sender*, frm*, client*, \
        fld*, tb*, edt*, str*, please state, state your, state the, type your, type in your"),
    (Billing, "\
        *billing*, bill, billto, invoice, invoicing, payment address, rechnung*, facturation, \
        facturación, factura*, faturação, faturamento, cobrança, fatturazione, factuur*, \
        faktur*, rozliczeniow*, számlázási, lasku*, fatura*, penagihan, платёжный адрес, \
        плательщик*, выставления, χρέωσης, الفوترة, الفواتير, לחיוב, 账单, 帳單, 請求先, 청구, \
        bill*"),
    (Shipping, "\
        *shipping*, ship, shipto, deliver*, recipient, liefer*, versand*, livraison, \
        expédition, envío, entrega, spedizione, consegna, bezorg*, aflever*, verzend*, \
        leverans*, levering*, dostaw*, wysyłk*, doruč*, dodací, szállítási, livrare, toimitus*, \
        teslimat, pengiriman, giao hàng, доставк*, αποστολής, الشحن, التوصيل, משלוח, จัดส่ง, \
        收货, 收件, 配送, お届け, 送付先, 배송, ship*"),
    (Friend, "\
        friend, friends, their, colleague*, referee*, invitee*, ami, amie, amis, amigo, amiga, \
        amico, amica, freund, freundes, freundin, vriend, vriendin, znajomego, przyjaciela, \
        arkadaş*, teman, друга, 朋友, 好友, 友達, 친구"),
    (Recipient, "\
        recipient*, recipient name, destinataire, destinatario, empfänger*, ontvanger, \
        получатель"),
    (ThirdParty, "\
        emergency, kin, spouse*, wife, husband, partner's, child, child's, mother, mother's, \
        father, father's, landlord*, doctor, doctor's, physician*, supervisor*, manager, \
        manager's, instructor*, beneficiar*, dealer, venue, employer address, employer phone, \
        notfall*, kindes, ehepartner*, des partners, urgence, enfant, conjoint, emergencia, \
        cónyuge, hijo, hija, padre, madre, mãe, pai, ребенка, супруг*, 紧急, 緊急"),
    (Person, "\
        guest, applicant, attendee, participant, donor, patient, student, parent, guardian, \
        visitor, passenger, traveler, traveller, buyer, purchaser, payer, subscriber, \
        candidate, employee, person, personal, individual, registrant, requester, requestor, \
        reporter, reviewer, poster, driver, tenant, resident, receiver, consignee, \
        representative, volunteer, player, admin, administrator, teacher, writer, shopper, \
        caller, supporter, signer, entrant, besteller*, kunde*, antragsteller*, absender*, \
        gast*, demandeur, expéditeur, responsable, responsável, quien, solicitante, remitente, \
        remetente, contato, contatto, richiedente, referente, autor, auteur, klant, \
        отправителя, автора, клиента, покупателя, заказчика, получателя, 者, 人, 様, 客户, \
        顧客, persona, personne, pessoa"),
    (Same, "\
        same, use as, use this, identical, gleich*, identisch, entspricht, identique, même, \
        misma, mesmo, stesso, uguale, zelfde, hetzelfde, taki sam, совпадает, 相同, 同じ, 동일"),
    (Optional, "\
        optional, required, optionnel, facultatif, opcional, facoltativo, optioneel, \
        opcjonalnie, необязательно, 任意, 必須, 选填, 必填, 선택"),
];
