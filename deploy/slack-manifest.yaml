# Paste this at https://api.slack.com/apps, under Create New App, From a manifest.
# docs/slack.md has the steps that follow.
display_information:
  name: nod
  description: Asks you before your AI agent does something that you did not ask for.

features:
  bot_user:
    display_name: nod
    always_online: true
  app_home:
    home_tab_enabled: false
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false

oauth_config:
  scopes:
    bot:
      - chat:write # Post and edit cards, and answer a click.
      - im:write # Find your direct chat with the app.
      - im:history # Receive what you write there.
      - channels:history # Receive replies, with no mention, in public channels that it was invited to.
      - groups:history # The same in private channels.
      - users:read # See whether you are active, and who is a full member of the workspace.
      - files:read # Read text files that are sent to it.
      - channels:read # Let nod doctor check that it is in a public channel.
      - groups:read # The same for a private channel.

settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - message.im
      - message.channels
      - message.groups
      - app_uninstalled
      - tokens_revoked
  org_deploy_enabled: false
  token_rotation_enabled: false
