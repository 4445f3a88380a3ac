# House rules to copy. List this file under "policies" in karpctl.yaml, and give it to the cluster with kubectl apply.

# A class with no blockDeviceMappings gets Karpenter's own disks, which are encrypted. A Custom family gets the image's.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: encrypted-disks
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [karpenter.k8s.aws]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [ec2nodeclasses]
  variables:
    - name: disks
      expression: object.spec.?blockDeviceMappings.orValue([])
  validations:
    - expression: variables.disks.all(disk, disk.?ebs.?encrypted.orValue(false) == true)
      message: 'Every disk needs "ebs.encrypted: true".'
    - expression: size(variables.disks) > 0 || object.spec.?amiFamily.orValue('') != 'Custom'
      message: A class of the Custom family must list its disks under blockDeviceMappings, each encrypted.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: encrypted-disks
spec:
  policyName: encrypted-disks
  validationActions: [Deny]
---
# The CRD's default is required, and admission sees the defaults.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: imdsv2
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [karpenter.k8s.aws]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [ec2nodeclasses]
  validations:
    - expression: object.spec.metadataOptions.httpTokens == 'required'
      message: 'Nodes must use IMDSv2, so metadataOptions.httpTokens must be "required".'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: imdsv2
spec:
  policyName: imdsv2
  validationActions: [Deny]
---
# An image that changes by itself replaces every node. Tags, a wildcard and an SSM parameter can all move.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pinned-images
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [karpenter.k8s.aws]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [ec2nodeclasses]
  validations:
    - expression: >-
        object.spec.amiSelectorTerms.all(term,
          has(term.alias) ? !term.alias.endsWith('@latest') :
          has(term.name) ? !term.name.matches('[*?]') : has(term.id))
      message: Pin each image by an alias with a version, by its ID, or by its whole name.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pinned-images
spec:
  policyName: pinned-images
  validationActions: [Deny]
---
# A pool without limits grows as long as pods ask.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pool-limits
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [karpenter.sh]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [nodepools]
  validations:
    - expression: size(object.spec.?limits.orValue({})) > 0
      message: Every pool needs limits, such as limits.cpu.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pool-limits
spec:
  policyName: pool-limits
  validationActions: [Deny]
---
# Change the variable to the tag that your company requires.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: required-tag
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [karpenter.k8s.aws]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [ec2nodeclasses]
  variables:
    - name: tag
      expression: "'team'"
  validations:
    - expression: object.spec.?tags[?variables.tag].orValue('') != ''
      messageExpression: "'Every class needs the tag ' + variables.tag + '.'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: required-tag
spec:
  policyName: required-tag
  validationActions: [Deny]
