package origin

// The lists here are stems for prose.Text.Says: a word must start with one, or be it if it ends in $.
// They permit, so a word or a language that is missing costs a card.

const (
	allWords = ` all$ every$ each$ everything anything everyone everybody both$ rest$ remaining others$ whole$ entire
		alle$ allen$ alles$ jede beide sämtlich tous$ tout$ toutes$ chaque$ todo$ todos$ todas$ cada$ ambos$ ambas$ tudo$
		tutti$ tutto$ tutte$ ogni$ elke$ allemaal wszystk każd alla$ tüm hepsi все$ всё$ всех$ всем$ кажд всі$
		所有 全部 每 すべて 全て 全員 모든 모두 전부 `
	alsoWords    = ` also$ too$ first$ start auch$ aussi$ también$ também$ anche$ ook$ тоже$ `
	rankingWords = ` most$ least$ fewest$ latest$ last$ newest$ oldest$ earliest$ first$ next$ largest$ biggest$ smallest$
		longest$ shortest$ highest$ lowest$ best$ worst$ cheapest$ top$ recent
		neueste letzte älteste größte erste nächste meiste dernier dernière premier première prochain récent
		últim primer próxim reciente ultim prossim laatste nieuwste oudste ostatni najnowsz najstarsz последн перв следующ
		最 가장 최근 마지막 `

	forceWords = ` forc overwrit overrid permanent hard$ discard throw bypass skip anyway erzwing überschreib
		verwirf verwerf endgültig forz forç écras définitiv sobrescri definitiv принудит форс навсегда 强制 永久 強制
		完全に 강제 영구 `
	treeWords = allWords + emptyWords + ` recurs récurs rekurs folder director dir$ dirs$ tree$ worktree
		contents$ cascade series$ recurring cache$ caches$ untracked ordner verzeichnis dossier répertoire
		carpeta directorio pasta$ cartella map$ katalog папк каталог 文件夹 目录 フォルダ ディレクトリ 폴더 디렉 `
	emptyWords = ` empty$ clear$ contents$ truncat wipe leer vide vací esvazi svuot очист 清空 空に 비워 `
	// Words that describe rows, where no value names them.
	rangeWords = allWords + ` any$ than$ before$ after$ since$ older old$ expired between$ without$ where$
		whose$ rows$ älter$ vor$ avant$ antes$ anterior старше$ до$ 之前 以前 より 이전 `

	deleteWords = ` delet remov rm$ rmdir destroy eras wipe purg drop trash bin$ rid$ clean clear tidy prun
		discard throw scrap kill terminat tear nuke ditch dump zap toss eliminat obliterat uninstall truncat
		empty flush revok cancel unsubscrib dedup decommission retire dispos expung vanish kick ban$ gone$ away$
		lösch entfern aufräum räum verwerf wegwerf weg$ leer supprim effac enlev enlèv retir nettoy nettoi vide
		vire borr elimin suprim quit$ quita limpi vací apag exclu remoç limp cancell rimuov pulis svuot
		verwijder wis$ wissen$ opruim ruim$ usuń usun skasuj wyczyść radera bort$ slett poista sil$ silin kaldır
		smaž smaz удал убер убра сотри стер очист снес видал 删 刪 移除 清 去掉 削除 消し 消去 消す 捨て 삭제 지워 지우 제거 hapus xóa
		xoá ลบ احذف حذف امسح מחק हटा मिटा `
	cancelWords = ` cancel call off$ abort stop declin scratch withdraw storn absag sag$ kündig abbrech annul résili anul
		annull disdi annuleer afzeg zeg$ anuluj odwołaj avboka iptal отмен скасу 取消 キャンセル 取り消 中止 취소 batal hủy `
	revertWords = ` revert undo restor discard reset roll rollback checkout throw drop scrap abandon back$ start over$
		verwirf verwerf zurück rückgängig wiederherstell annul restaur rétabli deshac deshaz descart revier desfa ripristin
		откат отмен верн сброс 撤销 回滚 还原 恢复 丢弃 戻 破棄 되돌 복원 `
	stopWords = ` stop kill restart terminat shut halt end$ free$ stopp beend arrêt deten detén parar останов 停 止め 중지 `

	writeWords = ` writ rewrit overwrit replac creat generat regenerat sav updat copy cp$ mov mv$ renam put$
		add$ make$ export dump output restor implement schreib erstell ersetz speicher kopier verschieb écri cré
		remplac enregistr copi déplac escrib crea reemplaz guard muev cri substitu salv scriv запиш созда замен
		сохран скопир 写 创建 保存 替换 書 作成 작성 저장 `
	changeWords = ` chang modif edit set$ fix adjust correct mark$ schedul änder aktualisier setz markier mets$
		cambi actualiz atualiz mud alter aggiorn wijzig zet$ zmień измен обнов помен постав 改 更新 设 変更 設定 변경 수정 `
	sendWords = ` send sent$ resend mail email e-mail messag msg$ dm$ text$ sms$ post$ posting repost publish
		tweet retweet tell$ notif inform let$ ping$ reply repli respond answer forward fwd$ share$ sharing invit
		writ comment announc ask$ remind relay contact$ reach$ broadcast submit upload dispatch deliver convey
		thank$ congratulat greet wish$ cc$ alert$ say$ shoot$ drop$ loop$ follow schick sende verschick schreib
		antwort beantwort leite weiterleit teil lad einlad sag$ frag benachrichtig kommentier veröffentlich
		bescheid erinner envoi envoy écri répond transf partag préven prévien dis$ dis-l dites demand publi enví
		envi mand escrib respond contest reenv compart avis dile$ diles$ coment pregunt escrev encaminh convid
		diga$ invia scriv rispond inoltr condivid stuur verstuur mailen schrijf beantwoord deel$ nodig laat$
		vraag zeg$ säg sig$ kerro söyle powiedz řekni wyślij wyslij napisz odpowiedz odpisz prześlij udostępnij
		zaproś skicka svara dela$ lähetä gönder yaz paylaş yanıtla pošli отправ пошл напиш ответ перешл подели
		приглас сообщ опублик скажи прокоммент надішл 发 發 回复 回覆 告诉 通知 分享 邀请 评论 转 送 返信 伝え 連絡 共有 招待 投稿 コメント メール 보내
		전송 답장 알려 공유 초대 댓글 게시 kirim balas gửi ส่ง أرسل ارسل שלח भेज `
	postWords = ` send post$ comment reply repli respond answer notif upload mail email announc sende schick
		kommentier antwort envoi répond enví envi coment отправ ответ прокоммент 发 回复 评论 送 返信 コメント 보내 댓글 `
	meetingWords = ` schedul meet event calendar appointment book set$ arrang organi call$ sync$ lunch termin besprechung
		réunion rendez-vous planifi reunión reunião agend cita$ riunione afspraak vergadering spotkani встреч 会议 日程 安排
		会議 予定 ミーティング 打ち合わせ 회의 일정 미팅 `
	grantWords = ` add$ give$ grant access permission hinzu füg zugriff ajout accès añad agreg acceso adicion
		aggiung добав доступ 添加 权限 追加 추가 `

	requestWords = ` pr$ prs$ mr$ mrs$ pull-request request$ requests$ ship$ プルリク 合并请求 `
	openWords    = ` open rais submit file$ draft send new$ prepar push öffne mach ouvr abr apri откро сдела 提
		出 开 作 만들 올려 `
	plainPushWords = ` push gepusht pouss sube$ subir hochlad пуш запуш 推送 プッシュ 푸시 `
	// The others have other meanings in a long sentence.
	pushWords  = requestWords + plainPushWords + ` publish upload sync$ subi envia invia `
	mergeWords = ` merg land$ ship$ squash zusammenführ fusion mescl unisci samenvoeg scal влей слей мерж
		смерж 合并 マージ 머지 병합 `
	releaseWords = ` publish releas deploy ship$ roll push upload veröffentlich publi déploi despleg despliega implant
		опублик релиз депло 发布 部署 公開 リリース デプロイ 배포 `
)
