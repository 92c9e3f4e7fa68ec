apiVersion: apps.tutorial.kubebuilder.io/v1
kind: WebApp
metadata:
  name: shop
spec:
  image: nginx
  enableService: true
  enableIngress: true
  host: shop.example.com
