// Forms in many layouts and languages. A field's `data-is` gives the role that it should get, and
// after a space its section. A field without one should get none. Detection never reads it.

const form = (body, button) => `<form method="post">${body}<button>${button}</button></form>`;
const mark = (is) => (is ? `data-is="${is}"` : "");
const box = (label, is, more = "") => `<p><label>${label} <input ${mark(is)} ${more}></label></p>`;
const secret = (label, is, more = "") => box(label, is, `type="password" ${more}`);
const bare = (is, more = "") => `<input ${mark(is)} ${more}>`;
const hinted = (placeholder, is, more = "") => bare(is, `placeholder="${placeholder}" ${more}`);
const list = (options, is, more = "") =>
  `<select ${mark(is)} ${more}>${options.map((option) => `<option>${option}`).join("")}</select>`;
const row = (...cells) => `<tr>${cells.map((cell) => `<td>${cell}</td>`).join("")}</tr>`;
const table = (...rows) => `<table>${rows.join("")}</table>`;
const numbers = (first, count) => Array.from({ length: count }, (_, at) => String(first + at).padStart(2, "0"));

const SEARCH = `<header><input name="q" placeholder="Search"><button>Go</button></header>`;
const MONTHS = numbers(1, 12);
const YEARS = numbers(2030, 10);

export const ACCOUNT_PAGES = {
  "a first step that takes an email or a phone number": `<h1>Sign in</h1><p>to continue to Mail</p>
    <div>${bare("username", 'type="email" aria-label="Email or phone" name="identifier"')}</div>
    <button>Forgot email?</button><button>Create account</button><button>Next</button>`,
  "a first step under a greeting": `<h1>Welcome back</h1>${form(box("Email address", "username", 'type="email"'), "Continue")}
    <p>Don't have an account? <a href="/join">Sign up</a></p><button>Continue with Acme</button>`,
  "a first step that says only what it wants": `<title>Acme</title><h1>What's your email?</h1>
    ${form(bare("username", 'type="email" autocomplete="username"'), "Continue")}`,
  "a first step that also makes accounts": `<h1>Log in or sign up</h1>${form(hinted("Email", "username"), "Continue")}`,
  "a first step for a phone number": `<h2>Вход</h2>${form(box("Номер телефона", "username", 'type="tel"'), "Продолжить")}`,
  "a password step that repeats the account": `<h1>Enter password</h1>
    ${form(box("Email", "username", 'value="a@example.com" readonly') + secret("Password", "password"), "Continue")}`,
  "a login that turns the browser's autofill off": form(
    box("User ID", "username", 'autocomplete="off"') + secret("Password", "password", 'autocomplete="new-password"'),
    "Log on",
  ),
  "a login with a company code": form(
    box("Company code") + box("Employee number", "username") + secret("Password", "password"),
    "Sign in",
  ),
  "a login with a PIN": form(box("Library card number", "username") + secret("PIN", "password"), "Log in"),
  "a login with a code and a CAPTCHA": form(
    box("Benutzername", "username") + secret("Passwort", "password") + box("Einmalcode", "totp") + box("Captcha"),
    "Anmelden",
  ),
  "a login with a picture code": `<div>${hinted("请输入账号", "username")}${hinted("请输入密码", "password", 'type="password"')}
    ${hinted("请输入验证码")}<img alt="captcha"><button>登 录</button></div>`,
  "a login in a language that is not known": form(
    box("Jina la mtumiaji", "username") + secret("Nenosiri", "password"),
    "Ingia",
  ),
  "a login with captions above a row": form(
    table(row("Email", "Password"), row(bare("username"), bare("password", 'type="password"'))),
    "Log In",
  ),
  "a login, a search and a newsletter in one form": `<form>${SEARCH}<main><h1>My account</h1>
    ${box("Email", "username")}${secret("Password", "password")}<button>Sign in</button></main>
    <footer><h3>Newsletter</h3>${hinted("Your email", "email")}<button>Subscribe</button></footer></form>`,
  "a login whose heading offers a sign-up": `<h1>Sign in or create an account</h1>
    ${form(box("Email", "username") + secret("Password", "password") + '<a href="/r">Forgot password?</a>', "Continue")}`,
  "a login under tabs": `<div><a href="#in">Log in</a><a href="#up">Sign up</a></div>
    <div>${hinted("Email", "username")}${hinted("Password", "password", 'type="password"')}<div role="button">Log in</div></div>`,
  "a login that asks for consent": form(
    `${hinted("手机号/邮箱", "username")}${hinted("密码", "password", 'type="password"')}
    <label><input type="checkbox">我已阅读并同意用户协议</label>`,
    "登录/注册",
  ),
  "a login for those who have registered": `<h2>Already registered?</h2>
    ${form(box("Email", "username") + secret("Password", "password"), "Submit")}`,
  "a login that states the rules for a password": `<title>会員ページ</title>
    ${form(table(row("会員ID", bare("username")), row("パスワード（8文字以上）", bare("password", 'type="password"'))), "ログイン")}`,
  "a login at a checkout, beside a guest's email": `<h1>Checkout</h1>
    <section><h2>Guest checkout</h2>${form(box("Email", "email"), "Continue as guest")}</section>
    <section><h2>I have an account</h2>${form(box("Email", "username") + secret("Password", "password"), "Continue")}</section>`,
  "a login sent by a picture": `<form action="/members/check.php">${bare("username", 'name="u"')}
    ${bare("password", 'name="p" type="password"')}<input type="image" alt=""></form>`,
  "a login with a domain": form(
    box("Domain\\user name", "username") + secret("Password", "password") + list(["CORP", "LAB"], "", 'name="domain"'),
    "Sign in",
  ),
  "a login for a mailbox at a domain": form(
    `${bare("username", 'name="login"')}@${list(["example.com", "example.org"])}${secret("Hasło", "password")}`,
    "Zaloguj",
  ),
  "a login by phone, whose code is not due yet": `<h1>短信登录</h1>${form(hinted("手机号", "username") + hinted("短信验证码"), "登录")}`,
  "a login that confirms who it is": `<h1>Confirm access</h1>${form(secret("Confirm your password", "password"), "Confirm")}`,
  "a password that deletes an account": `<h1>Delete account</h1>${form(secret("Password", "password"), "Delete my account")}`,
  "a login whose hints name other things": form(
    `<div>${bare("username", 'name="login"')}<small>Not your password</small></div>
    <div>${bare("password", 'type="password" name="password"')}<small>As on your licence</small></div>`,
    "Log in",
  ),
  "a login for a website's account": form(
    table(
      row("Website login:", bare("username", 'name="a"')),
      row("Website key:", bare("password", 'type="password" name="pwd"')),
    ),
    "Log in",
  ),
  "a login whose account is a code": form(
    box("Customer code", "username", 'maxlength="6" inputmode="numeric"') + secret("Password", "password"),
    "Log in",
  ),
  "a login whose fields are named after a search page": form(
    bare("username", 'name="search$user"') + bare("password", 'type="password" name="search$pass"'),
    "Log in",
  ),
  "a login whose fields are named after a password form": form(
    bare("username", 'name="password_form[user]"') + bare("password", 'type="password" name="password_form[secret]"'),
    "Log in",
  ),
  "a login whose fields are named after a one-time form": form(
    bare("username", 'name="mfa_login[username]"') + bare("password", 'type="password" name="mfa_login[password]"'),
    "Log in",
  ),
  "a login that a link sends": `<p>Already have an account?</p><form>${box("Email", "username")}${secret("Password", "password")}
    <p>Already a member? <a href="#">Log in</a></p></form>`,
  "a sign-up under tabs": `<div><a href="#in">Log in</a><a href="#up">Sign up</a></div>
    <div>${hinted("Email", "email")}${hinted("Password", "new_password", 'type="password"')}<div role="button">Sign up</div></div>`,
  "a sign-up on a page that is named for logins": `<title>Login</title><h2>I am a new customer</h2>
    <form action="/login?do=new">${box("Email", "email")}${secret("Password", "new_password")}<button>Continue</button></form>`,
  "a sign-up that offers to sign in": `<h1>Let's get you started</h1><p>Already have an account? <a href="/in">Sign in</a></p>
    ${form(box("Email", "email") + secret("Password", "new_password"), "Let's go")}`,
  "a sign-up with a name": form(
    box("Name", "full_name") + box("Email", "email") + secret("Password", "new_password"),
    "Submit",
  ),
  "a sign-up whose button also signs in": form(
    box("Username", "username") + box("Email", "email") + secret("Password", "new_password"),
    "Register and log in",
  ),
  "a sign-up's first step": `<h1>Create your account</h1>${form(box("Email", "email"), "Next")}<a href="/in">Sign in instead</a>`,
  "an optional password at a checkout": form(
    box("Email", "email") +
      box("Street", "line1") +
      box("City", "city") +
      secret("Password (optional)", "new_password"),
    "Place order",
  ),
  "a guestbook with a password for editing": form(
    `${box("お名前", "full_name")}${box("メール", "email")}<textarea></textarea>${secret("削除キー", "new_password")}`,
    "投稿",
  ),
  "an order lookup beside a login's heading": `<title>Sign in</title><h2>Track your order</h2>
    ${form(box("Order number") + box("Email", "email"), "Continue")}`,
  "a mailing list on a login page": `<title>Log in</title><footer><h4>Stay in the loop</h4>
    ${form(hinted("Email", "email"), "Sign up")}</footer>`,
  "a masked tax number": form(
    box("Last name", "family_name") + secret("SSN") + box("ZIP code", "postal_code"),
    "Continue",
  ),
  "a change of password with no words": form(
    ["password", "new_password", "new_password"].map((is) => bare(is, 'type="password"')).join(""),
    "OK",
  ),
  "a sign-up with one password": `<h1>Start your free trial</h1>
    ${form(box("Work email", "email") + secret("Password", "new_password"), "Continue")}<a href="/in">Log in</a>`,
  "a sign-up known by its small print": form(
    `${box("Email", "email")}${secret("Password", "new_password")}<p>Use 8 or more characters.</p>
    <p>By creating an account you agree to the terms.</p>`,
    "Continue",
  ),
  "a sign-up in a language that is not known": form(
    box("Barua pepe", "email", 'type="email"') +
      secret("Nenosiri", "new_password") +
      secret("Thibitisha", "new_password"),
    "Jisajili",
  ),
  "a change of password": form(
    secret("Mot de passe actuel", "password") +
      secret("Nouveau mot de passe", "new_password") +
      secret("Confirmation", "new_password"),
    "Enregistrer",
  ),
  "a reset with one box": `<h1>Choose a new password</h1>${form(secret("Password", "new_password"), "Save")}`,
  "a request for a reset": `<title>Sign in</title><h1>Trouble signing in?</h1>${form(box("Email", "email"), "Send link")}`,
  "a key for another service": `<h1>Settings</h1>${form(box("Server") + secret("API key"), "Save")}`,
  "a code from an app": `<h1>Two-factor authentication</h1>${form(hinted("XXXXXX", "totp"), "Verify")}`,
  "a code that was mailed": `${SEARCH}<h1>Check your inbox</h1><p>We sent a code to a•••@example.com</p>
    ${form(box("Code", "totp"), "Continue")}`,
  "a code whose label names the phone": form(
    box("Enter the authentication code sent to your phone", "totp", 'type="tel"'),
    "Submit",
  ),
  "a code beside a device's name": `<h1>2-Step Verification</h1>${form(box("Enter code", "totp") + box("Device name"), "Next")}`,
  "a code under the account's address": `<h1>Verify your identity</h1>
    ${form(box("Email", "", 'value="a@example.com" disabled') + box("Verification code", "totp"), "Verify")}`,
  "a code in six boxes of no set length": `<h1>認証コードを入力</h1><div>${bare("totp", 'type="tel" size="1"').repeat(6)}</div>`,
  "a code in two halves": `<h1>Enter your 6-digit code</h1>${form(bare("totp", 'maxlength="3"').repeat(2), "Verify")}`,
  "a code in numbered boxes": `<h1>Bestätigung</h1>${numbers(1, 6)
    .map((n) => bare("totp", `aria-label="Ziffer ${n}" name="code${n}"`))
    .join("")}`,
  "a code after a push that did not come": `<h1>Enter code</h1><p>Enter the code displayed in the app on your mobile device</p>
    ${form(hinted("Code", "totp", 'name="otc" type="tel" maxlength="6"'), "Verify")}`,
  "a code beside a recovery code": `<h1>Two-step login</h1>
    ${form(box("Passcode", "totp"), "Verify")}${form(box("Recovery code"), "Use recovery code")}`,
  "a code with only its length to go by": `<h1>One more step</h1><p>Open your authenticator app.</p>
    ${form(bare("totp", 'inputmode="numeric" maxlength="6"'), "Done")}`,
  "a code that is called a token": `<h1>Log in</h1>${form(box("Token", "totp"), "Next")}`,
  "a code that is called a PIN": `<h1>We texted you a PIN</h1>${form(box("PIN", "totp"), "Verify")}`,
  "a code that is called a security code": `<h1>Confirm it's you</h1>${box("Security code", "totp")}`,
  "a code for a meeting": `<h1>Join a meeting</h1>${form(box("Meeting code"), "Join")}`,
  "a code for a discount": `<h1>Verify your basket</h1>${form(box("Enter code", "", 'name="coupon"'), "Apply")}`,
};

export const CARD_PAGES = {
  "a card form of examples": form(
    hinted("1234 5678 9012 3456", "card_number") +
      hinted("MM / YY", "card_exp") +
      hinted("CVC", "card_cvc") +
      hinted("ZIP", "postal_code billing"),
    "Pay",
  ),
  "a card form in a table": form(
    table(
      row("Card type", list(["Visa", "Amex"])),
      row("Number", bare("card_number")),
      row("Expires", list(MONTHS, "card_exp_month") + list(YEARS, "card_exp_year")),
      row("Verification number", bare("card_cvc", 'maxlength="4"')),
      row("Name", bare("card_name")),
    ),
    "Place order",
  ),
  "a card number in four boxes": form(
    table(
      row("カード番号", bare("card_number", 'maxlength="4"').repeat(4)),
      row("有効期限", `${list(YEARS, "card_exp_year")}年${list(MONTHS, "card_exp_month")}月`),
      row("セキュリティコード", bare("card_cvc", 'type="password"')),
    ),
    "購入",
  ),
  "an expiry in two boxes": form(
    `${box("Kartennummer", "card_number")}<p>Gültig bis ${bare("card_exp_month", 'maxlength="2"')} /
    ${bare("card_exp_year", 'maxlength="2"')}</p>${box("Prüfnummer", "card_cvc")}`,
    "Bezahlen",
  ),
  "a card beside a gift card and a birthday": form(
    `${box("Gift card number")}${box("Gift card PIN")}${box("Credit card", "card_number")}${box("Expiration", "card_exp")}
    ${box("CVV2", "card_cvc")}<p>Date of birth ${list(MONTHS)}${list(numbers(2000, 9))}</p>`,
    "Pay",
  ),
  "a card with its own street and two names": form(
    `${box("First name", "given_name")}${box("Last name", "family_name")}${box("Card #", "card_number")}
    ${box("Exp. month", "card_exp_month")}${box("Exp. year", "card_exp_year")}${box("CID", "card_cvc")}
    ${box("Street", "line1 billing")}${box("Promo code")}`,
    "Donate",
  ),
  "a card known by the names in its code": form(
    [
      ["x_card_num", "card_number"],
      ["x_exp_date", "card_exp"],
      ["x_card_code", "card_cvc"],
    ]
      .map(([name, is]) => bare(is, `name="${name}"`))
      .join(""),
    "Submit",
  ),
  "a card whose fields are named after it": form(
    [
      ["number", "card_number"],
      ["name", "card_name"],
      ["month", "card_exp_month"],
      ["year", "card_exp_year"],
      ["code", "card_cvc"],
      ["zip", "postal_code billing"],
    ]
      .map(([name, is]) => bare(is, `name="card[${name}]"`))
      .join(""),
    "Save",
  ),
  "a card with a holder's tax number and instalments": form(
    box("Número do cartão", "card_number") +
      box("Nome do titular", "card_name") +
      box("CPF do titular") +
      box("Validade", "card_exp") +
      box("CVV", "card_cvc") +
      `<label>Parcelas ${list(numbers(1, 12).map((n) => `${n}x sem juros`))}</label>`,
    "Pagar",
  ),
  "a card with a nickname and a code that is explained": form(
    box("Card nickname") +
      box("Long card number", "card_number") +
      box("Expiry date", "card_exp") +
      box("Last 3 digits on the back of the card", "card_cvc"),
    "Add card",
  ),
  "a bank account": form(
    box("Account holder", "full_name") + box("Account number") + box("Sort code") + box("IBAN"),
    "Pay",
  ),
  "a passport": form(
    box("Passport number") + box("Expiry date") + box("Surname", "family_name") + box("ID card number"),
    "Continue",
  ),
  "a processor's frame for the number, with decoys": `<form>${bare("card_number", 'name="credit-card-number" type="tel"')}
    ${["cc-name", "cc-exp-month", "cc-csc"].map((token) => bare("", `autocomplete="${token}" tabindex="-1" style="opacity: 0"`)).join("")}</form>`,
  "a processor's frame for the date, with a decoy that shows": `<form>
    ${bare("", 'class="Field--fake" autocomplete="cc-number" aria-hidden="true" tabindex="-1"')}${bare("card_exp", 'name="exp-date"')}</form>`,
  "a processor's frame for the security code": `${bare("", 'id="shiftTabField" style="opacity: 0"')}
    ${bare("card_cvc", 'data-fieldtype="encryptedSecurityCode" aria-label="Security code"')}`,
  "a processor's frame that names only the length of the code": bare(
    "card_cvc",
    'aria-label="Security code" maxlength="4"',
  ),
  "a processor's frame that names only the code": bare("card_cvc", 'aria-label="Security code"'),
  "a holder's name beside a processor's frames": form(`<h2>Payment</h2>${box("Name on card", "card_name")}`, "Pay"),
};

const street = (section) =>
  box("Address", `line1 ${section}`) + box("City", `city ${section}`) + box("ZIP", `postal_code ${section}`);

export const ADDRESS_PAGES = {
  "two addresses under headings": form(
    `${box("Email", "email")}<h2>Shipping address</h2>${street("shipping")}<h2>Billing address</h2>
    <label><input type="checkbox"> Same as shipping address</label>${street("billing")}`,
    "Continue",
  ),
  "two addresses in named boxes": form(
    `<div class="bill-to">${street("billing")}</div><div id="delivery">${street("shipping")}</div>`,
    "Next",
  ),
  "two addresses side by side": form(
    table(
      row("Street", bare("line1 billing", 'name="bill_1"'), bare("line1 shipping", 'name="ship_street"')),
      row("Town", bare("city billing", 'name="bill_2"'), bare("city shipping", 'name="ship_city"')),
    ),
    "Next",
  ),
  "an address that declares its section": form(
    bare("line1 billing", 'autocomplete="section-a billing street-address"'),
    "Save",
  ),
  "lines with one caption": form(
    table(
      row("Address", bare("line1")),
      row("", bare("line2")),
      row("Town", bare("city")),
      row("County", bare("region")),
    ),
    "Save",
  ),
  "three lines": form(
    box("Address line 1", "line1") +
      box("Address line 2", "line2") +
      box("Address line 3") +
      box("Postcode", "postal_code"),
    "Save",
  ),
  "pairs of boxes with one caption": form(
    table(
      row("Vor- und Nachname", bare("given_name") + bare("family_name")),
      row("Straße / Nr.", bare("line1") + bare("", 'maxlength="5"')),
      row("PLZ / Ort", bare("postal_code") + bare("city")),
    ),
    "Weiter",
  ),
  "captions under the boxes": form(
    `<p>Name</p><span>${bare("given_name")}<small>First</small></span><span>${bare("family_name")}<small>Last</small></span>
    <p>Address</p><span>${bare("line1")}<small>Street Address</small></span><span>${bare("city")}<small>City</small></span>`,
    "Submit",
  ),
  "captions in a row above": form(
    table(row("First name", "Last name"), row(bare("given_name"), bare("family_name"))),
    "Save",
  ),
  "a phone number in three boxes": form(
    table(
      row("Phone", [3, 3, 4].map((length) => bare("phone", `maxlength="${length}"`)).join("-")),
      row("Ext.", bare()),
      row("Fax", bare()),
    ),
    "Save",
  ),
  "labels with remarks": form(
    box("First name (as in your passport)", "given_name") +
      box("Surname", "family_name") +
      box("Phone (for delivery questions)", "phone shipping"),
    "Save",
  ),
  "names that start with the form's own": form(
    bare("full_name", 'name="feedback_name"') +
      bare("phone", 'name="feedback_phone"') +
      bare("", 'name="email_subject"'),
    "Send",
  ),
  "an address that is looked up": form(
    hinted("Search for your address", "line1") + hinted("City", "city") + hinted("Postal code", "postal_code"),
    "Save",
  ),
  "lists known by their choices": form(
    box("Street", "line1") + list(["", "Alabama", "Alaska"], "region") + list(["", "Afganistán", "Albania"], "country"),
    "Save",
  ),
  "a newsletter's box with no words": `<h3>Get our newsletter</h3>${form(bare("email"), "Subscribe")}`,
  "an address with a house number": form(
    box("Postcode", "postal_code") +
      box("Huisnummer") +
      box("Toevoeging", "line2") +
      box("Straat", "line1") +
      box("Plaats", "city"),
    "Opslaan",
  ),
  "an address with a number and a district": form(
    box("CEP", "postal_code") +
      box("Rua", "line1") +
      box("Número") +
      box("Complemento", "line2") +
      box("Bairro") +
      box("Cidade", "city") +
      box("UF", "region"),
    "Salvar",
  ),
  "an address with long labels": form(
    box("Street address or P.O. Box", "line1") +
      box("Apt, suite, unit, building, floor, etc.", "line2") +
      box("Town / City", "city") +
      box("State / Province / Region", "region") +
      box("Country or region", "country") +
      box("Address nickname") +
      box("Gate code"),
    "Add address",
  ),
  "an address in short names": form(
    [
      ["fn", "given_name"],
      ["ln", "family_name"],
      ["addr1", "line1"],
      ["addr2", "line2"],
      ["cty", "city"],
      ["st", "region"],
      ["zip5", "postal_code"],
      ["dayphone", "phone"],
    ]
      .map(([name, is]) => bare(is, `name="${name}"`))
      .join(""),
    "Go",
  ),
  "an address in names that run together": form(
    [
      ["custname", "full_name"],
      ["custaddress", "line1"],
      ["custcity", "city"],
      ["custstate", "region"],
      ["custzip", "postal_code"],
      ["custmail", "email"],
      ["custtel", "phone"],
    ]
      .map(([name, is]) => bare(is, `name="${name}"`))
      .join(""),
    "Go",
  ),
  "an address in a list of terms": form(
    `<dl><dt>お名前<em>必須</em><dd>${hinted("山田 太郎", "full_name")}<dt>郵便番号<dd>〒${bare("postal_code", 'maxlength="3"')}-${bare("postal_code", 'maxlength="4"')}
    <dt>ご住所<dd>${bare("line1")}<dt>メールアドレス（確認用）<dd>${bare("email")}</dl>`,
    "確認",
  ),
  "labels that point at nothing": form(
    ["Name", "Company", "Phone"]
      .map((label, at) => `<label for="gone">${label}</label>${bare(["full_name", "organization", "phone"][at])}<br>`)
      .join(""),
    "Send",
  ),
  "captions that are headings": form(
    `<h4>Your name</h4>${bare("full_name")}<h4>Your phone</h4>${bare("phone")}`,
    "Send",
  ),
  "a question that mentions a city": form(
    box("Email", "email") + box("What is the capital city of France?") + box("How did you hear about our company?"),
    "Send",
  ),
  "unknown fields beside known ones": form(
    box("First name", "given_name") +
      box("Preferred colour") +
      box("Street", "line1") +
      box("Postcode", "postal_code") +
      box("Best day to call"),
    "Send",
  ),
  "names of things": form(
    box("Project name") + box("File name") + box("Web address") + box("IP address") + box("Contact email", "email"),
    "Save",
  ),
};
