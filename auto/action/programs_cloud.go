package action

const (
	// The parameters that pick what the reads of AWS show. None names a file to write or a server to ask.
	awsParameters = `--filters|--filter=later --max-items= --max-results= --page-size= --limit= --starting-token=
		--name=name --names=name --id=name --arn=name --resource-arn=name --instance-ids=name --instance-id=name
		--group-ids=name --vpc-ids=name --subnet-ids=name --volume-ids=name --image-ids=name --owners=name --bucket=name
		--prefix=later --delimiter=label --key=name --cluster=name --clusters=name --cluster-name=name --service=name
		--services=name --service-name=name --tasks=name --function-name=name --stack-name=name --table-name=name
		--db-instance-identifier=name --db-cluster-identifier=name --repository-name=name --repository-names=name
		--role-name=name --user-name=name --policy-arn=name --queue-url=later --attribute-names=name --topic-arn=name
		--hosted-zone-id=name --load-balancer-arn=name --target-group-arn=name --auto-scaling-group-names=name
		--secret-id=name --log-group-name=name --log-group-name-prefix=name --log-stream-name=name --filter-pattern=later
		--start-time= --end-time= --order-by= --descending --namespace=name --metric-name=name --dimensions=name
		--period= --statistics= --alarm-names=name --state-value=`
	gcloudOptions = `--filter=label --format=label --limit= --sort-by=label --zones= --regions= --service= --instance=
		--cluster= --platform=`
	azOptions     = "-n|--name=name --all -d|--show-details -l|--location= --server= --registry="
	cloudDestroys = " {delete destroy purge remove rm}"
	cloudChanges  = " {create update deploy set start stop restart reset resize enable disable add-* remove-* set-*}"
)

// cloudRows are the command line clients of clouds and hosting services.
var cloudRows = []row{
	{
		Command: "aws", Effect: Reads,
		Inherited: "--profile=scope --region=scope --output= --query=label --no-cli-pager --no-paginate --color=",
	},
	{
		Command: "aws * {describe-* list-* head-*}", Effect: Reads, Options: awsParameters, Operands: "name...",
		Refine: awsRead,
	},
	{Command: "aws sts get-caller-identity", Effect: Reads},
	{
		Command: `aws {iam s3api sqs sns cloudwatch logs} {get-role get-user get-policy get-policy-version get-bucket-*
			get-queue-* get-topic-attributes get-metric-statistics get-log-events filter-log-events}`,
		Effect: Reads, Options: awsParameters + " --version-id=", Operands: "name...", Refine: awsRead,
	},
	{
		Command: "aws logs tail", Effect: Reads, Options: "--since= --follow --format= --filter-pattern=later",
		Operands: "name", Refine: awsRead,
	},
	{Command: "aws s3 ls", Effect: Reads, Options: "--recursive --human-readable --summarize", Operands: "label?"},
	{Command: "aws configure {list list-profiles}", Effect: Reads},
	// What these describe holds passwords, keys or the environment of a service.
	{
		Command: `aws {lambda ecs ec2 cognito-idp elasticbeanstalk amplify apprunner batch} {list-functions
			list-versions-by-function get-function get-function-configuration describe-task-definition
			describe-instance-attribute describe-launch-template-versions describe-vpn-connections describe-user-pool-client
			describe-identity-provider describe-configuration-settings list-apps list-branches describe-service
			describe-job-definitions}`,
		Operands: "any...", Traits: showsSecret,
	},
	{
		Command: `aws * {get-secret-value batch-get-secret-value get-parameter* get-login* get-*token get-*credentials
			get-password-data assume-role* export-credentials create-access-key decrypt generate-db-auth-token}`,
		Operands: "any...", Traits: showsSecret,
	},
	{Command: "aws configure get", Operands: "any...", Traits: showsSecret},
	{
		Command: "aws s3 {cp sync mv}", Effect: Change,
		Options: "--exclude=excluded --include=selects --acl=name --dryrun --quiet", Recurses: "--recursive",
		Forces: "--delete", Operands: "later later", Traits: takesFolders, Refine: bucketTransfers,
	},
	{
		Command: "aws s3 {rm rb}", Effect: Destroy, Recurses: "--recursive", Forces: "--force", Operands: "name",
		Traits: anyOption,
	},
	{
		Command: `aws * {delete-* batch-delete-* terminate-* purge-* remove-* deregister-* revoke-*
			schedule-key-deletion}`,
		Effect: Destroy, Traits: anyOption,
	},
	{Command: "aws * {send-* publish}", Effect: Send, Traits: anyOption},
	{Command: "aws * purchase-*", Effect: Pay, Traits: anyOption},
	{
		Command: `aws * {create-* update-* put-* modify-* set set-* start-* stop-* reboot-* run-* attach-* detach-*
			authorize-* change-* restore-* invoke deploy login mb}`,
		Effect: Change, Traits: anyOption,
	},

	{
		Command: "gcloud", Effect: Reads,
		Inherited: "--project=scope --region=scope --zone=scope --location=scope -q|--quiet", Traits: helps,
	},
	{Command: "gcloud version", Effect: Reads},
	{
		Command: "gcloud {auth config components projects services builds secrets functions organizations} list",
		Effect:  Reads, Options: gcloudOptions + " --enabled", Refine: gcloudList,
	},
	{Command: "gcloud {projects secrets} describe", Effect: Reads, Options: gcloudOptions, Operands: "name"},
	{Command: "gcloud config {get|get-value}", Effect: Reads, Operands: "(project,account,core/*,compute/*,run/*)"},
	{
		Command: `gcloud {compute container sql run app iam pubsub storage artifacts dns config} {instances disks zones
			regions networks addresses images snapshots firewall-rules clusters node-pools databases backups services
			revisions jobs versions service-accounts roles topics subscriptions buckets repositories managed-zones
			configurations} list`,
		Refine: gcloudList,
		Effect: Reads, Options: gcloudOptions,
	},
	{
		Command: `gcloud {compute container sql iam pubsub storage artifacts} {instances disks networks firewall-rules
			clusters node-pools service-accounts topics subscriptions buckets repositories} describe`,
		Effect: Reads, Options: gcloudOptions, Operands: "label",
	},
	{Command: "gcloud run {services revisions jobs} describe", Operands: "any...", Traits: showsSecret},
	{Command: "gcloud logging read", Effect: Reads, Options: gcloudOptions + " --freshness= --order=", Operands: "label?"},
	{Command: "gcloud storage ls", Effect: Reads, Options: "-[lr]", Operands: "(gs://*,gs://*/*,gs://*/*/*)..."},
	{Command: "gcloud auth print-*", Operands: "any...", Traits: showsSecret},
	{
		Command: "gcloud {auth secrets} {application-default versions} {print-* access}", Operands: "any...",
		Traits: showsSecret,
	},
	{Command: "gcloud compute ssh", Effect: Change, Options: "--command=line", Operands: "host", Traits: elsewhere},
	{Command: "gsutil", Before: "-[mq]"},
	{Command: "gsutil {ls du}", Effect: Reads, Options: "-[hlrs]", Operands: "(gs://*,gs://*/*,gs://*/*/*)..."},
	{
		Command: "gsutil {cp mv rsync}", Effect: Change, Recurses: "-r|-R", Forces: "-d", Operands: "later later...",
		Refine: bucketTransfers,
	},
	{
		Command: "{gsutil bq} {rm rb}", Effect: Destroy, Recurses: "-r|-R", Forces: "-f", Operands: "name...",
		Traits: anyOption,
	},

	{
		Command: "az", Effect: Reads,
		Inherited: "-g|--resource-group=scope --subscription=scope -o|--output= --query=label", Traits: helps,
	},
	{Command: "az version", Effect: Reads},
	{
		Command: "az {account group resource vm vmss disk aks acr webapp functionapp keyvault} {list show}", Effect: Reads,
		Options: azOptions,
	},
	{
		Command: `az {storage network sql postgres acr aks} {account vnet nsg public-ip server db flexible-server
			repository nodepool} {list show}`,
		Effect: Reads, Options: azOptions,
	},
	{Command: "az account get-access-token", Traits: showsSecret},
	{Command: "az {keyvault acr} {secret credential} {show download}", Operands: "any...", Traits: showsSecret},
	{
		Command: "az * {account config} {keys appsettings connection-string show-connection-string}", Operands: "any...",
		Traits: showsSecret,
	},

	{Command: "{gcloud az doctl} *" + cloudDestroys, Effect: Destroy, Traits: anyOption},
	{Command: "{gcloud az doctl} * *" + cloudDestroys, Effect: Destroy, Traits: anyOption},
	{Command: "{gcloud az doctl} * * *" + cloudDestroys, Effect: Destroy, Traits: anyOption},
	{Command: "{gcloud az doctl} *" + cloudChanges, Effect: Change, Traits: anyOption},
	{Command: "{gcloud az doctl} * *" + cloudChanges, Effect: Change, Traits: anyOption},

	{Command: "{vercel netlify|netlify-cli wrangler firebase|firebase-tools supabase}", From: "npm"},
	{
		Command: `{vercel netlify|netlify-cli wrangler firebase|firebase-tools fly|flyctl railway} {deploy publish up
			promote rollback scale}`,
		Effect: Change, Traits: anyOption,
	},
	{Command: "vercel", With: "--prod", Effect: Change, Traits: anyOption, Refine: means("deploy")},
	{Command: "{vercel wrangler fly|flyctl} {remove|rm delete destroy}", Effect: Destroy, Traits: anyOption},
	{Command: "{vercel wrangler fly|flyctl} * {remove|rm delete destroy}", Effect: Destroy, Traits: anyOption},
	{Command: "{vercel fly|flyctl} {env auth} {pull token}", Operands: "any...", Traits: showsSecret},
	{Command: "supabase status", Operands: "any...", Traits: showsSecret},
	{Command: "netlify|netlify-cli {env:list env:get}", Operands: "any...", Traits: showsSecret},
	{Command: "railway variables|variable|vars", Operands: "any...", Traits: showsSecret},
	{Command: "pulumi {config stack}", With: "--show-secrets", Operands: "any...", Traits: showsSecret},
	{Command: "heroku {config config:get auth:token pg:credentials:url}", Operands: "any...", Traits: showsSecret},
	{
		Command: "heroku {config:set config:unset ps:scale restart rollback maintenance:on}", Effect: Change,
		Traits: anyOption,
	},
	{Command: "heroku {pg:reset destroy apps:destroy addons:destroy}", Effect: Destroy, Traits: anyOption},
	{Command: "heroku run", Effect: Change, Options: "-a|--app=scope", Operands: "lines", Traits: elsewhere},
}
