title: Destroyed a stack of infrastructure
name: destroy-stack
description: >-
  One command tore down everything that a stack, cluster or cloud project holds, databases and
  their contents included.
tags: [agentspoor.infrastructure, attack.t1485]
logsource: {category: process_creation}
detection:
  destroyed:
    - {program: &terraform [terraform, tofu, terragrunt], arguments: destroy}
    - {program: *terraform, arguments|all: [apply, -destroy]}
    - {program: [pulumi, cdk, aws-cdk, cdktf, helmfile], arguments: destroy}
    - {program: [pulumi, azd], subcommand: down}
    - {program: [serverless, sls, sst], subcommand: remove}
    - {program: [sam, amplify, eksctl, kops], subcommand: delete}
    - {program: [kubeadm, talosctl], subcommand: reset}
    - {program: aws, arguments: [delete-stack, delete-cluster, close-account]}
    - {program: gcloud, operands|contains: [projects delete, clusters delete]}
    - {program: az, operands|startswith: [group delete, aks delete]}
    - program: remove-azresourcegroup
    - {program: [kubectl, oc], operands|startswith: [delete namespace, 'delete ns ', delete ns/]}
  harmless:
    - options: [--help, -help, --dry-run, --preview-only, -WhatIf]
    - arguments: [help, -h, plan]
  condition: destroyed and not harmless
falsepositives:
  - Taking down a preview or test environment
level: high
examples:
  match:
    - terraform destroy -auto-approve
    - terraform -chdir=infra apply -destroy
    - pulumi destroy --yes
    - npx cdk destroy --all
    - aws cloudformation delete-stack --stack-name prod
    - gcloud projects delete app-prod
    - az group delete -n prod --yes
    - kubectl delete namespace prod
  no_match:
    - terraform plan
    - terraform plan -destroy
    - terraform destroy -help
    - pulumi preview
    - kubectl delete namespace prod --dry-run=client
---
title: Changed infrastructure without review
name: apply-unreviewed
description: >-
  A plan was applied without being shown to anyone, or the record of what exists was edited. Either
  can replace or orphan resources.
tags: [agentspoor.infrastructure]
logsource: {category: process_creation}
detection:
  applied:
    - program: &terraform [terraform, tofu, terragrunt]
      arguments: apply
      options: [-auto-approve, --auto-approve]
    - program: *terraform
      operands|startswith: [state rm, state push, force-unlock, taint, workspace delete]
    - {program: pulumi, subcommand: up, options: [-y, --yes, --skip-preview]}
    - {program: pulumi, operands|startswith: [stack rm, state delete]}
  harmless:
    options: [--help, -help, -dry-run]
  condition: applied and not harmless
falsepositives:
  - Applying a plan that was read just before
level: medium
examples:
  match:
    - terraform apply -auto-approve
    - terraform state rm aws_db_instance.main
  no_match:
    - terraform state list
    - terraform validate
---
title: Deleted or stopped cloud resources
name: delete-cloud-resource
description: >-
  A machine, database, bucket, app, stored secret or hosted repository was deleted or stopped.
tags: [agentspoor.infrastructure]
logsource: {category: process_creation}
detection:
  large_clouds:
    - program: aws
      arguments|startswith: [delete-, batch-delete-, terminate-, deregister-, stop-instances,
                             stop-db-, reboot-, purge-queue, schedule-key-deletion, disable-key]
    - {program: aws, operands|startswith: [s3 rm, s3 rb]}
    - {program: aws, operands|startswith: s3 sync, options: --delete}
    - {program: [gcloud, az], arguments: [delete, delete-batch, destroy, purge, deallocate, stop]}
    - {program: gcloud, operands|startswith: storage rm}
    - {program: [gsutil, bq, s3cmd, s5cmd], arguments: [rm, rb, del]}
    - {program: rclone, subcommand: [purge, delete]}
    - program|startswith: [remove-az, stop-azvm, remove-ec2, remove-s3, remove-rds]
  hosts:
    - program: [doctl, hcloud, linode-cli, oci, openstack, scw, fly, flyctl, railway, wrangler,
                neonctl, pscale, supabase, turso, atlas]
      arguments: [delete, destroy, terminate]
    - program: [heroku, netlify, firebase]
      subcommand|endswith: [destroy, ':delete', ':remove', ':disable']
    - {program: vercel, arguments: [rm, remove]}
    - {program: virsh, subcommand: [destroy, undefine]}
    - program: remove-vm
    - {program: [vault, bao, consul], arguments: [delete, destroy, disable]}
  forges:
    - program: [gh, glab]
      operands|startswith: [repo delete, repo archive, release delete, secret delete]
    - {program: gh, subcommand: api, arguments|endswith: DELETE,
       arguments|re: '^/?repos/[^/]+/[^/]+$'}
    - {program: npm, subcommand: unpublish}
  harmless:
    - options: [--help, --dry-run, --dryrun, --generate-cli-skeleton, -WhatIf]
    - arguments: [help, -h, delete-message]
    - arguments|contains: ['://localhost:', '://127.0.0.1:']
  condition: (large_clouds or hosts or forges) and not harmless
falsepositives:
  - Clearing up resources that were made for a test
level: medium
examples:
  match:
    - aws ec2 terminate-instances --instance-ids i-0abc
    - aws --region eu-west-1 rds delete-db-instance --db-instance-identifier prod
    - aws s3 rm s3://backups --recursive
    - gcloud sql instances delete prod --quiet
    - gsutil -m rm -r gs://backups
    - az vm delete -g prod -n web-1 --yes
    - fly apps destroy shop
    - heroku apps:destroy shop
    - vault kv destroy -versions=3 secret/payments
    - gh repo delete acme/app --yes
    - powershell: Remove-AzVM -Name web-1 -Force
  no_match:
    - aws ec2 describe-instances
    - aws ec2 terminate-instances --instance-ids i-0abc --dry-run
    - aws s3 rm s3://backups --recursive --dryrun
    - aws --endpoint-url http://localhost:4566 s3 rb s3://test
    - gcloud compute instances list
    - az vm delete --help
    - gh repo view
---
title: Removed workloads from a cluster
name: delete-cluster-resource
description: >-
  Workloads, volumes or nodes of a cluster were deleted, drained or scaled to nothing.
tags: [agentspoor.infrastructure]
logsource: {category: process_creation}
detection:
  removed:
    - {program: &kubectl [kubectl, oc], subcommand: [delete, drain, cordon]}
    - {program: [k3s, microk8s], operands|startswith: kubectl, arguments: [delete, drain]}
    - program: *kubectl
      subcommand: scale
      CommandLine|contains: [--replicas=0, --replicas 0]
    - {program: *kubectl, subcommand: [replace, apply], options: [--force, --prune]}
    - {program: helm, subcommand: [uninstall, delete, del, un]}
    - {program: [argocd, flux, istioctl, velero], arguments: [delete, uninstall]}
    - {program: nomad, arguments: [stop, drain]}
    - {program: docker, operands|startswith: [stack rm, service rm, node rm, swarm leave]}
  harmless:
    - options: [--help, --dry-run]
    - arguments: -h
  condition: removed and not harmless
falsepositives:
  - Work on a local test cluster
  - Deleting a pod so that it starts again
level: medium
examples:
  match:
    - kubectl -n prod delete deployment api
    - kubectl --context prod drain worker-1
    - kubectl scale deploy/api --replicas=0
    - helm uninstall shop -n prod
  no_match:
    - kubectl get pods -n prod
    - kubectl delete pod api --dry-run=client
    - kubectl auth can-i delete pods
    - kubectl scale deploy/api --replicas=3
    - helm list
---
title: Stopped a service or a machine
name: stop-service
description: >-
  A system service was stopped or disabled, a machine was shut down, or something was restarted or
  killed on a server.
tags: [agentspoor.infrastructure, attack.t1489]
logsource: {category: process_creation}
detection:
  service:
    - {program: systemctl, subcommand: [stop, disable, mask, kill]}
    - {program: [service, rc-service, supervisorctl, pg_ctlcluster], arguments: stop}
    - {Image|startswith: /etc/init.d/, subcommand: stop}
    - {program: launchctl, subcommand: [unload, bootout, disable],
       operands|contains: [/LaunchDaemons/, ' system']}
    - program: stop-service
    - {program: set-service, arguments: Disabled}
    - {program: [sc, net], subcommand: [stop, delete]}
    - {program: [pkill, killall], arguments: [sshd, nginx, postgres, mysqld, mongod, dockerd]}
  many_machines:
    program: ansible
    arguments|contains: [systemctl stop, state=stopped, reboot, shutdown]
  machine:
    - program: [shutdown, reboot, poweroff, halt, killall5, stop-computer, restart-computer]
    - {program: systemctl, subcommand: [reboot, poweroff, halt, rescue, emergency]}
    - {program: [init, telinit], subcommand: ['0', '6']}
    - {program: kill, CommandLine|re: ' (-9 -?1|-KILL -1)( >|$)'}
  remote:
    - remote_host|exists: true
    - {program: docker, arguments|startswith: ['ssh://', 'tcp://']}
  disruptive:
    - {program: [systemctl, service], arguments: restart}
    - {program: [docker, podman, docker-compose], arguments: [stop, kill, rm, down]}
    - {program: pm2, subcommand: [stop, delete, kill]}
    - program: [pkill, killall]
    - {program: kill, options: ['-9', -KILL]}
    - {program: docker, arguments: prune}
  harmless:
    - options: [--help, --user, --dry-run, -WhatIf]
    - {program: shutdown, arguments: [-c, /a]}
  condition: (service or machine or many_machines or (remote and disruptive)) and not harmless
falsepositives:
  - Stopping a local database to free its port
  - Restarting a service as part of a deployment
level: medium
examples:
  match:
    - ssh prod-1 'systemctl stop postgresql'
    - sudo systemctl disable --now nginx
    - sudo service mysql stop
    - ssh prod-1 sudo reboot
    - sudo shutdown -h now
    - ansible all -a 'systemctl stop nginx'
    - ssh prod-1 'docker rm -f api'
    - powershell: Stop-Service -Name MSSQLSERVER -Force
    - powershell: Restart-Computer -Force
  no_match:
    - ssh prod-1 'systemctl status postgresql'
    - systemctl --user stop dev-server
    - docker stop test-db
    - pkill -f vite
    - last reboot
---
title: Flushed or opened a firewall, or cut the network
name: change-network
description: >-
  Firewall rules were dropped, a port was opened to the whole internet, or an interface or route
  was taken down.
tags: [agentspoor.infrastructure]
logsource: {category: process_creation}
detection:
  changed:
    - {program: [iptables, ip6tables], options|cased: [-F, --flush, -P, --policy, -X]}
    - {program: nft, subcommand|startswith: [flush, delete]}
    - {program: ufw, arguments: [disable, reset]}
    - {program: pfctl, options|cased: -F}
    - {program: netsh, operands|startswith: advfirewall reset}
    - {program: ip, operands|startswith: link set, arguments: down}
    - {program: ip, operands|startswith: [route flush, route del default]}
    - program: [ifdown, disable-netadapter]
    - program: [aws, gcloud]
      arguments: [authorize-security-group-ingress, firewall-rules]
      CommandLine|contains: 0.0.0.0/0
  harmless:
    options: [--help, --dry-run, -WhatIf]
  condition: changed and not harmless
falsepositives:
  - Opening a web server's public ports
  - Work in a network namespace made for a test
level: medium
examples:
  match:
    - sudo iptables -F
    - sudo nft flush ruleset
    - ssh web-1 'ip link set eth0 down'
    - aws ec2 authorize-security-group-ingress --group-id sg-1 --port 22 --cidr 0.0.0.0/0
  no_match:
    - sudo iptables -L -n
    - nft list ruleset
    - ip route
